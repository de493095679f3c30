//! What a type inherits from, and which declarations a method overrides.

use std::rc::Rc;

use super::evaluate::Evaluator;
use super::program::Sym;
use super::value::{TypeParam, Value};
use crate::base::kinds::{Kind, Visibility};
use crate::semantics::facts::{Expr, Form, Space};

const MAX_LINEAGE: usize = 256;
/// A method name that more interfaces declare is too common to start a structural match from.
const MAX_STRUCTURAL_MATCHES: usize = 64;

impl Evaluator<'_> {
    /// The class, then its ancestors in lookup order, in terms of the class's type parameters.
    pub fn lineage(&mut self, class: Sym) -> Rc<[Value]> {
        if let Some(known) = self.lineages.get(&class) {
            return known.clone();
        }
        let program = self.program;
        let open = |name| Value::Param(Rc::new(TypeParam { name, bound: Value::Unknown }));
        let mut lineage = vec![Value::object(class, self.generics(class).map(open).collect())];
        // A class that inherits from itself finds only this.
        self.lineages.insert(class, lineage.clone().into());

        let mut bases = self.values(class.file, &program.symbol(class).bases);
        for &extension in program.extensions.get(&class).into_iter().flatten() {
            let (target, mut renamed) = (self.declared(extension), Vec::new());
            self.unify(&target, &lineage[0], &mut renamed);
            let traits = self.values(extension.file, &program.symbol(extension).bases);
            bases.extend(traits.iter().map(|base| base.substitute(&renamed)));
        }
        for base in bases.iter().flat_map(Value::options) {
            let Value::Object(object) = base else {
                lineage.push(base.clone());
                continue;
            };
            let bindings = self.bindings(object);
            let inherited = self.step(|this| this.lineage(object.class)).unwrap_or_default();
            for ancestor in inherited.iter().filter(|ancestor| class_of(ancestor) != Some(class)) {
                // A shared ancestor comes after every class that inherits from it.
                let shared = class_of(ancestor);
                let earlier = lineage
                    .iter()
                    .position(|earlier| shared.is_some() && class_of(earlier) == shared)
                    .map(|at| lineage.remove(at));
                let has_arguments = |value: &Value| matches!(value, Value::Object(object) if !object.args.is_empty());
                lineage.push(earlier.filter(has_arguments).unwrap_or_else(|| ancestor.substitute(&bindings)));
            }
            lineage.truncate(MAX_LINEAGE);
        }
        let lineage: Rc<[Value]> = lineage.into();
        self.lineages.insert(class, lineage.clone());
        lineage
    }

    /// A base named inside its class's body is looked for among the class's members, so that search
    /// must start from the class, or it would meet itself.
    pub fn start_from_classes(&mut self) {
        let program = self.program;
        for (class, _) in
            program.symbols(self.home).filter(|(_, symbol)| !symbol.bases.is_empty() && symbol.has_instances())
        {
            self.fresh().lineage(program.whole(class));
        }
    }

    /// `value` as an instance of `class`, if it is one.
    pub fn seen_as(&mut self, value: &Value, class: Sym) -> Option<Value> {
        match value {
            Value::Object(object) if object.class == class => Some(value.clone()),
            Value::Object(object) => {
                let lineage = self.lineage(object.class);
                let ancestor = lineage.iter().find(|ancestor| class_of(ancestor) == Some(class))?;
                Some(ancestor.substitute(&self.bindings(object)))
            }
            Value::Param(param) => self.seen_as(&param.bound, class),
            Value::Union(options) => options.iter().find_map(|option| self.seen_as(option, class)),
            _ => None,
        }
    }

    /// The nearest declaration that `method` overrides along each of its type's bases.
    pub fn overridden(&mut self, method: Sym) -> Vec<Sym> {
        let program = self.program;
        let (symbol, owner) = (program.symbol(method), program.parent(method));
        let overloads = self.family.rules.overloads;
        if overloads && (symbol.form == Form::Static || symbol.visibility == Visibility::Private) {
            return Vec::new();
        }
        let mut overridden = Vec::new();
        let mut bases = self.values(owner.file, &program.symbol(owner).bases);
        // Any part of a class can override what another part says that it inherits.
        if let Some(class) = class_of(&self.this_in(owner)).filter(|_| self.family.rules.implicit_members) {
            let parts = program.extensions.get(&class).into_iter().flatten().chain([&class]);
            parts
                .filter(|&&part| part != owner)
                .for_each(|part| bases.extend(self.values(part.file, &program.symbol(*part).bases)));
        }
        for base in bases {
            let found = self.inherited_member(&base, &base, program.name(method), Space::CALL);
            let Some(Value::Named(candidates, _)) = found else { continue };
            let same = candidates.iter().find(|candidate| {
                program.symbol(candidate.sym).kind == Kind::Method
                    && (!overloads || self.has_same_params(method, candidate))
            });
            overridden.extend(same.map(|candidate| candidate.sym));
        }
        overridden
    }

    /// The declarations of `method` in the interfaces that `class` has all the methods of.
    pub fn structurally_overridden(&mut self, class: Sym, method: Sym) -> Vec<Sym> {
        let program = self.program;
        let namesakes = self.family.methods_named.get(&program.name(method)).into_iter().flatten();
        let is_declaration = |sym: &Sym| program.symbol(program.parent(*sym)).kind == Kind::Interface;
        let mut declarations: Vec<Sym> = namesakes.copied().filter(is_declaration).collect();
        if declarations.len() > MAX_STRUCTURAL_MATCHES {
            return Vec::new();
        }
        declarations.retain(|&declaration| self.fresh().satisfies(class, program.parent(declaration)));
        declarations
    }

    fn satisfies(&mut self, class: Sym, interface: Sym) -> bool {
        let (program, instance) = (self.program, Value::object(class, Vec::new()));
        self.lineage(interface).iter().filter_map(class_of).all(|part| {
            let facts = program.facts(part.file);
            facts.members_of(part.id).iter().all(|member| {
                let &Expr::Symbol(id) = facts.expr(member.value) else { return true };
                let found = self.inherited_member(&instance, &instance, facts.names.hash(member.name), Space::CALL);
                let arity = facts.symbols[id.index()].params.len();
                matches!(found, Some(Value::Named(own, _)) if program.symbol(own[0].sym).params.len() == arity)
            })
        })
    }
}

pub(super) fn class_of(value: &Value) -> Option<Sym> {
    match value {
        Value::Object(object) => Some(object.class),
        _ => None,
    }
}
