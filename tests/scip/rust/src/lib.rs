pub struct Oven;

impl Oven {
    pub fn heat(&self) -> u32 {
        1
    }
}

#[cfg(windows)]
fn power() -> u32 {
    Oven.heat()
}

#[cfg(not(windows))]
fn power() -> u32 {
    2
}

pub fn bake() -> bool {
    let mut ovens = Vec::new();
    ovens.push(Oven);
    ovens[0].heat() + power() == 3
}
