//! How long work tells a person where it is.

pub trait Progress: Sync {
    fn start(&self, stage: &str, total: usize);
    fn advance(&self, done: usize);
}
