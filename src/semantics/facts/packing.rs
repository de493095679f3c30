//! The stored form of facts. Ids mostly count upwards, which no compressor sees, so each is
//! replaced by its distance from the one that was to be expected.

use super::{Expr, ExprId, Facts, UNKNOWN};

impl Facts {
    /// The facts are as before when this returns.
    pub fn pack(&mut self) -> Vec<u8> {
        self.members.sort_by_key(|member| (member.owner, member.name));
        self.recode::<true>();
        let bytes = postcard::to_stdvec(self).expect("facts are plain data");
        self.restore();
        bytes
    }

    pub fn unpack(bytes: &[u8]) -> Option<Self> {
        let mut facts: Self = postcard::from_bytes(bytes).ok()?;
        facts.restore();
        facts.is_sound().then_some(facts)
    }

    fn restore(&mut self) {
        self.recode::<false>();
        let names = &self.names;
        self.members.sort_by_key(|member| (member.owner, names.hashes.get(member.name.index())));
    }

    fn recode<const PACK: bool>(&mut self) {
        let (mut names, mut symbols, mut scopes) = (Rising::<PACK>(0), Near::<PACK>(0), Near::<PACK>(0));
        for (expr, own) in self.exprs.iter_mut().zip(0u32..) {
            expr.map_operands(|operand| if operand == UNKNOWN { operand } else { ExprId(own.wrapping_sub(operand.0)) });
            expr.name_mut().into_iter().for_each(|name| names.recode(&mut name.0));
            match expr {
                Expr::Symbol(id) => symbols.recode(&mut id.0),
                Expr::Free { from, .. } => scopes.recode(&mut from.0),
                _ => {}
            }
        }
        let (mut names, mut values, mut parents) = (Rising::<PACK>(0), Rising::<PACK>(0), Near::<PACK>(0));
        for symbol in &mut self.symbols {
            [&mut symbol.name, &mut symbol.key].into_iter().for_each(|name| names.recode(&mut name.0));
            parents.recode(&mut symbol.parent.0);
            for param in &mut symbol.params {
                names.recode(&mut param.label.0);
                values.recode(&mut param.value.0);
            }
            values.recode(&mut symbol.value.0);
        }
        let [mut owners, mut names, mut values] = [0; 3].map(Near::<PACK>);
        for member in &mut self.members {
            owners.recode(&mut member.owner.0);
            names.recode(&mut member.name.0);
            values.recode(&mut member.value.0);
        }
        let (mut users, mut exprs, mut lines) = (Near::<PACK>(0), Rising::<PACK>(0), Near::<PACK>(0));
        for reference in &mut self.references {
            users.recode(&mut reference.from.0);
            exprs.recode(&mut reference.expr.0);
            lines.recode(&mut reference.line);
        }
    }
}

/// For numbers that lie near the one before, which this holds. The sign is the lowest bit.
struct Near<const PACK: bool>(u32);

impl<const PACK: bool> Near<PACK> {
    fn recode(&mut self, number: &mut u32) {
        if PACK {
            let step = number.wrapping_sub(self.0) as i32;
            (self.0, *number) = (*number, ((step << 1) ^ (step >> 31)) as u32);
        } else {
            self.0 = self.0.wrapping_add((*number >> 1) ^ (*number & 1).wrapping_neg());
            *number = self.0;
        }
    }
}

/// For ids that are either a little above the highest so far, which this holds, or any earlier one.
struct Rising<const PACK: bool>(u32);

impl<const PACK: bool> Rising<PACK> {
    fn recode(&mut self, number: &mut u32) {
        let id = match *number {
            id if PACK => id,
            code if code & 1 == 0 => self.0.wrapping_add(code >> 1),
            code => code >> 1,
        };
        *number = match id.checked_sub(self.0) {
            _ if !PACK => id,
            Some(step) => step << 1,
            None => id << 1 | 1,
        };
        self.0 = self.0.max(id);
    }
}

#[test]
fn facts_come_back_as_they_were() {
    let code =
        "import os\nclass A(os.B):\n  x = 1\n  def f(self, y=2):\n    return g(self.x, y)\ndef g(a, b):\n  A().f()\n";
    let mut facts = crate::semantics::lang::named("python").unwrap().extract(code).unwrap().facts;
    let original = facts.clone();
    assert_eq!(Facts::unpack(&facts.pack()).as_ref(), Some(&original));
    assert_eq!(facts, original);
    facts.references[0].expr = ExprId(facts.exprs.len() as u32);
    assert_eq!(Facts::unpack(&facts.pack()), None);
}
