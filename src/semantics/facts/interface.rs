//! Digests the part of a file's facts that linking another file can see, which is everything but
//! its references.
//!
//! Invariant: the digest covers every such field. The patterns here name all fields and have no
//! `..`, so a new field does not compile until it is added.

use std::hash::{Hash, Hasher};
use std::mem;

use xxhash_rust::xxh3::Xxh3Default;

use super::{Expr, ExprId, Facts, Member, Name, Names, Parameter, Symbol, SymbolIndex, UNKNOWN};

impl Facts {
    /// A digest that an edit inside a function usually leaves alone. While it stays the same, so do
    /// the edges of all other files.
    pub fn interface(&self) -> u64 {
        let Self { names, package, symbols, exprs: _, members, references: _, checks: _ } = self;
        let mut digest = Digest { names, expr_hashes: self.expr_hashes(|symbol| symbol), hasher: Xxh3Default::new() };
        digest.add(package.map(|package| names.hash(package)));
        digest.add(self.imports().collect::<Vec<_>>());
        digest.add(symbols.len());
        for symbol in symbols {
            digest.add_symbol(symbol);
        }
        for member in members {
            digest.add_member(member);
        }
        digest.hasher.finish()
    }

    /// For each expression, a hash that the same code has in another version of the file too.
    pub fn expr_shapes(&self) -> Vec<u64> {
        self.expr_hashes(|symbol| SymbolIndex(self.names.hash(self.symbols[symbol.index()].name).bits() as u32))
    }

    /// For each expression, a hash of what it says, whatever ids its name and operands have. A symbol counts as what
    /// `stand_in` gives for it.
    fn expr_hashes(&self, stand_in: impl Fn(SymbolIndex) -> SymbolIndex) -> Vec<u64> {
        let mut hashes: Vec<u64> = Vec::with_capacity(self.exprs.len());
        for expr in &self.exprs {
            let mut hasher = Xxh3Default::new();
            let mut without_ids = expr.clone();
            without_ids.map_operands(|operand| {
                hashes.get(operand.index()).hash(&mut hasher);
                UNKNOWN
            });
            if let Expr::Symbol(symbol) | Expr::Super(symbol) | Expr::Free { from: symbol, .. } = &mut without_ids {
                *symbol = stand_in(*symbol);
            }
            let name = without_ids.name_mut().map(mem::take);
            name.map(|name| self.names.hash(name)).hash(&mut hasher);
            without_ids.hash(&mut hasher);
            hashes.push(hasher.finish());
        }
        hashes
    }
}

/// A digest in the making. The ids of names and expressions shift with every edit, so it takes in
/// what they stand for.
struct Digest<'a> {
    names: &'a Names,
    expr_hashes: Vec<u64>,
    hasher: Xxh3Default,
}

impl Digest<'_> {
    fn add(&mut self, value: impl Hash) {
        value.hash(&mut self.hasher);
    }

    fn add_name(&mut self, name: Name) {
        self.add(self.names.hash(name));
    }

    fn add_expr(&mut self, expr: ExprId) {
        self.add(self.expr_hashes[expr.index()]);
    }

    fn add_symbol(&mut self, symbol: &Symbol) {
        let Symbol { name, key, parent, kind, form, visibility, generics, params, receiver, value, bases } = symbol;
        self.add_name(*name);
        self.add_name(*key);
        self.add((parent, *kind as u8, *form as u8, *visibility as u8));
        self.add_expr(*receiver);
        self.add_expr(*value);
        self.add((generics.len(), params.len(), bases.len()));
        for &generic in generics {
            self.add_name(generic);
        }
        for &base in bases {
            self.add_expr(base);
        }
        for Parameter { label, value, kind, by_position } in params {
            self.add_name(*label);
            self.add_expr(*value);
            self.add((*kind as u8, by_position));
        }
    }

    fn add_member(&mut self, member: &Member) {
        let Member { owner, name, space, reach, value } = member;
        self.add(owner);
        self.add_name(*name);
        self.add((space, *reach as u8));
        self.add_expr(*value);
    }
}
