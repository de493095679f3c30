//! What linking another file can see of this one: everything but its references.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use super::{ExprId, Facts, Member, Name, Parameter, Symbol, UNKNOWN};

impl Facts {
    /// A digest that an edit inside a function usually leaves alone. While it holds, so do all other files' edges.
    pub fn interface(&self) -> u64 {
        // Ids of names and expressions shift with every edit, so what they stand for is hashed.
        let mut shapes: Vec<u64> = Vec::with_capacity(self.exprs.len());
        for expr in &self.exprs {
            let (mut bare, mut shape) = (expr.clone(), Xxh3Default::new());
            bare.map_operands(|operand| {
                shapes.get(operand.index()).hash(&mut shape);
                UNKNOWN
            });
            bare.name_mut().map(|name| self.names.hash(std::mem::take(name))).hash(&mut shape);
            bare.hash(&mut shape);
            shapes.push(shape.finish());
        }
        let (text, shape) = (|name: &Name| self.names.hash(*name), |expr: &ExprId| shapes[expr.index()]);
        // No `..` in these patterns: a new field must be added to the digest.
        let Self { names: _, package, symbols, exprs: _, members, references: _ } = self;
        let mut digest = Xxh3Default::new();
        (package.as_ref().map(text), self.imports().collect::<Vec<_>>(), symbols.len()).hash(&mut digest);
        for Symbol { name, key, parent, kind, form, visibility, generics, params, receiver, value, bases } in symbols {
            (text(name), text(key), parent, *kind as u8, *form as u8, *visibility as u8).hash(&mut digest);
            (shape(receiver), shape(value), generics.len(), params.len(), bases.len()).hash(&mut digest);
            generics.iter().for_each(|name| text(name).hash(&mut digest));
            bases.iter().for_each(|base| shape(base).hash(&mut digest));
            for Parameter { label, value, kind, by_position } in params {
                (text(label), shape(value), *kind as u8, by_position).hash(&mut digest);
            }
        }
        for Member { owner, name, space, reach, value } in members {
            (owner, text(name), space, *reach as u8, shape(value)).hash(&mut digest);
        }
        digest.finish()
    }
}
