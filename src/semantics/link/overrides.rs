//! Finds the declarations that a method overrides, in the bases that its type names or, as in Go,
//! in the interfaces whose methods its type happens to have.
//!
//! Invariant: along each named base only the nearest declaration is given. Those further up are
//! reached by following that one's own override edges.

use super::evaluate::Evaluator;
use super::fit::ARRAY;
use super::operations::POINTER;
use super::program::GlobalSymbol;
use super::value::{Candidate, Value};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::facts::{Expr, Form, NameHash, Space};

/// A method name that more interfaces declare is too common to start a structural match from.
const MAX_STRUCTURAL_MATCHES: usize = 64;

impl Evaluator<'_> {
    /// The nearest declaration that `method` overrides along each of its type's bases.
    pub fn overridden(&mut self, method: GlobalSymbol) -> Vec<GlobalSymbol> {
        let program = self.program;
        let declaration = program.declaration(method);
        let has_overloads = self.family.rules.overloads;
        let is_static_or_private = declaration.form == Form::Static || declaration.visibility == Visibility::Private;
        // In C++, even a private method overrides.
        if has_overloads && is_static_or_private && !self.family.rules.sums_costs {
            return Vec::new();
        }
        let has_uniform_access = self.family.rules.applies_values;
        if has_uniform_access && declaration.form == Form::Static {
            return Vec::new();
        }
        let space =
            if has_uniform_access { self.space_of_uncalled(method).unwrap_or(Space::TERM) } else { Space::CALL };
        let mut overridden = Vec::new();
        for base in self.bases_seen_by(program.parent(method)) {
            let Some(Value::Named(namesakes, _)) = self.instance_member(&base, program.name(method), space) else {
                continue;
            };
            let nearest = namesakes.iter().find(|namesake| {
                let kind = program.kind(namesake.symbol);
                (kind == Kind::Method || (has_uniform_access && kind == Kind::Field))
                    && (program.form(namesake.symbol) == Form::ReadOnly) == (declaration.form == Form::ReadOnly)
                    && (!has_overloads || self.has_same_params(method, namesake))
            });
            if let Some(nearest) = nearest {
                overridden.push(nearest.symbol);
            }
        }
        overridden
    }

    /// What the name of `field` means in each of its type's bases, where that is a definition.
    pub fn overridden_members(&mut self, field: GlobalSymbol) -> Vec<Value> {
        let program = self.program;
        let mut members = Vec::new();
        if self.family.rules.embeds_bases {
            return members;
        }
        // There a field only hides its namesakes, but the accessor that it stands for overrides a method.
        let is_accessor_only = program.family(field.file).rules.fields_have_accessors;
        if is_accessor_only && program.form(field) != Form::Property {
            return members;
        }
        let space = if is_accessor_only { Space::CALL } else { Space::VALUE };
        for base in self.bases_seen_by(program.parent(field)) {
            let Some(member) = self.instance_member(&base, program.name(field), space) else { continue };
            let Some(inherited) = member.first_definition() else { continue };
            if !self.family.rules.overloads || program.declaration(inherited).visibility != Visibility::Private {
                members.push(member);
            }
        }
        members
    }

    /// The bases whose methods can be overridden in `owner`, which is a class or a block of one.
    fn bases_seen_by(&mut self, owner: GlobalSymbol) -> Vec<Value> {
        let mut bases = self.declared_bases(owner);
        // Any part of a class can override what another part says that it inherits.
        if let Some(class) = self.this_in(owner).class()
            && self.family.rules.implicit_members
        {
            for &part in self.program.extensions_of(class).iter().chain([&class]) {
                if part != owner {
                    bases.extend(self.declared_bases(part));
                }
            }
        }
        bases
    }

    /// Whether `method` has the parameters of `inherited`, and so overrides it.
    pub fn has_same_params(&mut self, method: GlobalSymbol, inherited: &Candidate) -> bool {
        let count = self.program.declaration(method).params.len();
        count == self.program.declaration(inherited.symbol).params.len()
            && (0..count).all(|position| self.has_same_param(method, inherited, position))
    }

    fn has_same_param(&mut self, method: GlobalSymbol, inherited: &Candidate, position: usize) -> bool {
        let method_type = self.param_type(method, position).unwrap_or(Value::Unknown);
        let inherited_type = self.param_type(inherited.symbol, position).unwrap_or(Value::Unknown);
        if self.required_label(method, position) != self.required_label(inherited.symbol, position) {
            return false;
        }
        // `add(Cart)` overrides `add(T)` in a class that extends `List<Cart>`.
        self.is_same_type(&method_type, &inherited_type)
            || self.is_same_type(&method_type, &inherited_type.substitute(&inherited.bindings))
    }

    /// The label that a caller must write for a parameter, as in Swift's `add(item: x)`.
    fn required_label(&self, function: GlobalSymbol, position: usize) -> Option<NameHash> {
        let param = &self.program.declaration(function).params[position];
        if param.by_position { None } else { Some(self.program.facts(function.file).names.hash(param.label)) }
    }

    /// Compares parameter types by name. Only the type arguments of arrays and pointers count.
    pub fn is_same_type(&self, left: &Value, right: &Value) -> bool {
        match (left, right) {
            (Value::Object(left), Value::Object(right)) if matches!(self.program.name(left.class), ARRAY | POINTER) => {
                left.class == right.class
                    && left.args.iter().zip(&right.args).all(|(left, right)| self.is_same_type(left, right))
            }
            (Value::Param(_), Value::Param(_))
            | (Value::Function(_), Value::Function(_))
            | (Value::Unknown, Value::Unknown) => true,
            _ => self.type_name(left).is_some_and(|name| self.type_name(right) == Some(name)),
        }
    }

    /// The declarations of `method` in the interfaces that `class` has all the methods of.
    pub fn structurally_overridden(&mut self, class: GlobalSymbol, method: GlobalSymbol) -> Vec<GlobalSymbol> {
        let program = self.program;
        let Some(namesakes) = self.family.methods_named.get(&program.name(method)) else { return Vec::new() };
        let is_in_interface = |namesake: &GlobalSymbol| program.kind(program.parent(*namesake)) == Kind::Interface;
        let mut declarations: Vec<GlobalSymbol> = namesakes.iter().copied().filter(is_in_interface).collect();
        if declarations.len() > MAX_STRUCTURAL_MATCHES {
            return Vec::new();
        }
        declarations.retain(|&declaration| {
            self.renew_allowance();
            self.satisfies(class, program.parent(declaration))
        });
        declarations
    }

    /// Whether `class` has each method of an interface and of those that it embeds. Methods are
    /// compared by their name and their number of parameters.
    fn satisfies(&mut self, class: GlobalSymbol, interface: GlobalSymbol) -> bool {
        let program = self.program;
        let instance = Value::plain_object(class);
        for part in self.lineage(interface).iter().filter_map(Value::class) {
            let facts = program.facts(part.file);
            for member in facts.members_of(part.index) {
                let &Expr::Symbol(required) = facts.expr(member.value) else { continue };
                let found = self.instance_member(&instance, facts.names.hash(member.name), Space::CALL);
                let Some(method) = found.as_ref().and_then(Value::first_definition) else { return false };
                let method = program.declaration(method);
                if method.kind == Kind::Field || method.params.len() != facts.symbols[required.index()].params.len() {
                    return false;
                }
            }
        }
        true
    }
}
