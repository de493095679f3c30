//! Converts facts to the bytes that are stored, and back.
//!
//! Ids mostly count upwards, which no compressor sees, so each is replaced by its distance from the
//! one that was to be expected. Both directions run the same code, which keeps them in step.
//!
//! Invariant: unpacking gives back exactly the facts that were packed, and never gives facts that
//! the linker could not safely follow.

use super::{Expr, ExprId, Facts, Member, Reference, Symbol, UNKNOWN};

/// The direction that turns ids into distances.
const PACK: bool = true;
/// The direction that turns distances back into ids.
const UNPACK: bool = false;

impl Facts {
    /// Encodes the facts. They are recoded in place to save a copy, and are as before on return.
    pub fn pack(&mut self) -> Vec<u8> {
        // In the order of their hashes, the ids of names would jump about.
        self.members.sort_by_key(|member| (member.owner, member.name));
        self.recode::<PACK>();
        let bytes = postcard::to_stdvec(self).expect("facts are plain data");
        self.restore();
        bytes
    }

    /// Decodes what [`Self::pack`] gave, or gives `None` if the bytes are not sound facts.
    pub fn unpack(bytes: &[u8]) -> Option<Self> {
        let mut facts: Self = postcard::from_bytes(bytes).ok()?;
        facts.restore();
        if facts.is_sound() { Some(facts) } else { None }
    }

    /// Turns distances back into ids, and puts the members in the order that lookups need.
    fn restore(&mut self) {
        self.recode::<UNPACK>();
        let names = &self.names;
        self.members.sort_by_key(|member| (member.owner, names.checked_hash(member.name)));
    }

    fn recode<const PACKING: bool>(&mut self) {
        recode_exprs::<PACKING>(&mut self.exprs);
        recode_symbols::<PACKING>(&mut self.symbols);
        recode_members::<PACKING>(&mut self.members);
        recode_references::<PACKING>(&mut self.references);
    }
}

fn recode_exprs<const PACKING: bool>(exprs: &mut [Expr]) {
    let mut names = Rising::<PACKING>::default();
    let mut symbols = Near::<PACKING>::default();
    let mut scopes = Near::<PACKING>::default();
    for (position, expr) in (0u32..).zip(exprs) {
        // An operand is stored as how far back it lies. The same subtraction undoes that.
        expr.map_operands(|operand| match operand {
            UNKNOWN => UNKNOWN,
            ExprId(number) => ExprId(position.wrapping_sub(number)),
        });
        if let Some(name) = expr.name_mut() {
            names.recode(&mut name.0);
        }
        match expr {
            Expr::Symbol(symbol) => symbols.recode(&mut symbol.0),
            Expr::Free { from, .. } => scopes.recode(&mut from.0),
            _ => {}
        }
    }
}

fn recode_symbols<const PACKING: bool>(symbols: &mut [Symbol]) {
    let mut names = Rising::<PACKING>::default();
    let mut values = Rising::<PACKING>::default();
    let mut parents = Near::<PACKING>::default();
    for symbol in symbols {
        names.recode(&mut symbol.name.0);
        names.recode(&mut symbol.key.0);
        parents.recode(&mut symbol.parent.0);
        for param in &mut symbol.params {
            names.recode(&mut param.label.0);
            values.recode(&mut param.value.0);
        }
        values.recode(&mut symbol.value.0);
    }
}

fn recode_members<const PACKING: bool>(members: &mut [Member]) {
    let mut owners = Near::<PACKING>::default();
    let mut names = Near::<PACKING>::default();
    let mut values = Near::<PACKING>::default();
    for member in members {
        owners.recode(&mut member.owner.0);
        names.recode(&mut member.name.0);
        values.recode(&mut member.value.0);
    }
}

fn recode_references<const PACKING: bool>(references: &mut [Reference]) {
    let mut users = Near::<PACKING>::default();
    let mut exprs = Rising::<PACKING>::default();
    let mut lines = Near::<PACKING>::default();
    for reference in references {
        users.recode(&mut reference.from.0);
        exprs.recode(&mut reference.expr.0);
        lines.recode(&mut reference.line);
    }
}

/// Recodes a series of numbers that each lie near the one before.
///
/// A number is stored as the step to it, with the sign in the lowest bit, so the steps 0, -1, 1 and
/// -2 become 0, 1, 2 and 3.
#[derive(Default)]
struct Near<const PACKING: bool> {
    previous: u32,
}

impl<const PACKING: bool> Near<PACKING> {
    fn recode(&mut self, number: &mut u32) {
        *number = if PACKING { self.encode(*number) } else { self.decode(*number) };
    }

    fn encode(&mut self, number: u32) -> u32 {
        let step = number.wrapping_sub(self.previous) as i32;
        self.previous = number;
        ((step << 1) ^ (step >> 31)) as u32
    }

    fn decode(&mut self, code: u32) -> u32 {
        let step = (code >> 1) ^ (code & 1).wrapping_neg();
        self.previous = self.previous.wrapping_add(step);
        self.previous
    }
}

/// Recodes a series of ids that are each either a little above the highest so far, or any earlier one.
///
/// An even code is twice the step up from the highest. An odd code holds an earlier id itself.
#[derive(Default)]
struct Rising<const PACKING: bool> {
    highest: u32,
}

impl<const PACKING: bool> Rising<PACKING> {
    fn recode(&mut self, number: &mut u32) {
        *number = if PACKING { self.encode(*number) } else { self.decode(*number) };
    }

    fn encode(&mut self, id: u32) -> u32 {
        let code = match id.checked_sub(self.highest) {
            Some(step) => step << 1,
            None => (id << 1) | 1,
        };
        self.highest = self.highest.max(id);
        code
    }

    fn decode(&mut self, code: u32) -> u32 {
        let is_step = code & 1 == 0;
        let id = if is_step { self.highest.wrapping_add(code >> 1) } else { code >> 1 };
        self.highest = self.highest.max(id);
        id
    }
}
