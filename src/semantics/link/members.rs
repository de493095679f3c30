//! Finds a member of a value: through its type, the type's extensions, and what it inherits.

use std::rc::Rc;

use super::calls::CONSTRUCTOR;
use super::evaluate::Evaluator;
use super::hierarchy::class_of;
use super::names::{DELEGATE, Word};
use super::program::Sym;
use super::rules::Target;
use super::value::{Bindings, Candidate, FOREIGN, Object, SELF, Value};
use crate::base::kinds::{Evidence, Kind};
use crate::semantics::facts::{Form, NameHash, Reach, Space};

impl<'p> Evaluator<'p> {
    pub fn member(&mut self, base: &Value, word: Word<'p>, space: Space) -> Value {
        let found = self.step(|this| this.member_for(base, base, word, space));
        let on_class = matches!(base, Value::Class(_));
        self.prefer(found.unwrap_or(Value::Unknown), |form| (form == Form::Static) == on_class)
    }

    /// Looks in `of`, on behalf of a `receiver` that can be more specific.
    fn member_for(&mut self, of: &Value, receiver: &Value, word: Word<'p>, space: Space) -> Value {
        let name = word.1;
        match of {
            Value::Unknown | Value::Null => Value::Unknown,
            Value::Outside(outside) => self
                .inherited_member(&Value::Foreign(*outside), &Value::Foreign(*outside), name, space)
                .unwrap_or_else(|| self.library_name(name, space)),
            Value::Package(package) => self
                .package_member(package, self.home, name, space)
                .or_else(|| self.submodule(&Target::Package(package.to_string()), word.0))
                // Dependencies can add to a package, as they all do to `com`.
                .unwrap_or_else(|| self.library_name(name, space)),
            Value::Named(found, _) => match self.program.symbol(found[0].sym).kind {
                Kind::Module => self.module_member(found[0].sym, word, space),
                // JavaScript functions serve as classes and as namespaces.
                _ => {
                    let function = Value::object(found[0].sym, Vec::new());
                    self.inherited_member(&function, &function, name, space).unwrap_or(FOREIGN)
                }
            },
            Value::Class(instance) => self.member_for(instance, instance, word, space),
            Value::Param(param) => match self.member_for(&param.bound, receiver, word, space) {
                missing if missing == Value::Unknown || missing == FOREIGN => {
                    self.added_member(receiver, name, space).unwrap_or(missing)
                }
                found => found,
            },
            Value::Super(class) => {
                let this = self.this_in(*class);
                let lineage = class_of(&this).map(|class| self.lineage(class)).unwrap_or_default();
                let bases = lineage.get(1..).unwrap_or_default();
                // A base without a constructor is called itself.
                let base = bases.first().and_then(class_of).filter(|_| name == CONSTRUCTOR).map(Value::named);
                let base = base.filter(|base| !matches!(base, Value::Named(base, _) if self.program.symbol(base[0].sym).kind != Kind::Class));
                self.first_member(bases, &Vec::new(), &this, name, space).or(base).unwrap_or(FOREIGN)
            }
            Value::Tuple(items) => match word.0.parse::<usize>() {
                Ok(position) => items.get(position).cloned().unwrap_or(Value::Unknown),
                Err(_) => FOREIGN,
            },
            Value::Function(_) => self.added_member(of, name, space).unwrap_or(FOREIGN),
            Value::Union(options) => {
                // The bounds of a type parameter all hold at once; other unions are alternatives.
                let is_bound = matches!(receiver, Value::Param(_));
                let find = |option| self.member_for(option, if is_bound { receiver } else { option }, word, space);
                let found: Vec<Value> = options.iter().map(find).collect();
                merge_alternatives(found, is_bound)
            }
            Value::Object(_) | Value::Foreign(_) => match self.inherited_member(of, receiver, name, space) {
                // An extension function is called where no method of its name takes the arguments.
                Some(Value::Named(own, how)) => match self.extension_function(receiver, name, space) {
                    Some(Value::Named(more, _)) => Value::Named(own.iter().chain(&*more).cloned().collect(), how),
                    _ => Value::Named(own, how),
                },
                Some(found) => found,
                None => self.missing_member(of, word, space),
            },
        }
    }

    fn missing_member(&mut self, of: &Value, word: Word<'p>, space: Space) -> Value {
        if let Some(target) = self.inherited_member(of, of, DELEGATE, Space::ANY) {
            let target = self.instance(target);
            return self.member(&target, word, space);
        }
        if let Some(found) = self.added_member(of, word.1, space) {
            return found;
        }
        let Value::Object(object) = of else { return FOREIGN };
        let program = self.program;
        let is_outside = |ancestor: &Value| match ancestor {
            Value::Object(ancestor) => program.is_library(ancestor.class.file),
            _ => true,
        };
        // Operators and loops ask for members that the type need not have.
        let is_implicit = word.0.starts_with(|c: char| c == '_' || c.is_ascii_digit());
        if !is_implicit && self.lineage(object.class).iter().any(is_outside) { FOREIGN } else { Value::Unknown }
    }

    /// Narrows a static and an instance member of one name to those whose form is wanted.
    fn prefer(&self, found: Value, wanted: impl Fn(Form) -> bool) -> Value {
        match &found {
            Value::Named(candidates, evidence) if candidates.len() > 1 && !self.family.rules.overloads => {
                let is_wanted = |candidate: &&Candidate| wanted(self.program.symbol(candidate.sym).form);
                let kept: Rc<[Candidate]> = candidates.iter().filter(is_wanted).cloned().collect();
                if kept.is_empty() { found } else { Value::Named(kept, *evidence) }
            }
            _ => found,
        }
    }

    /// `None` if neither the type nor any ancestor has the member.
    pub fn inherited_member(&mut self, of: &Value, receiver: &Value, name: NameHash, space: Space) -> Option<Value> {
        match of {
            Value::Object(object) => {
                let (lineage, bindings) = (self.lineage(object.class), self.bindings(object));
                self.first_member(&lineage, &bindings, receiver, name, space)
            }
            Value::Foreign(type_name) => {
                let extensions = self.family.outside_extensions.get(type_name)?;
                self.extension_member(extensions, of, receiver, name, space).or_else(|| {
                    extensions.iter().find_map(|&extension| {
                        let traits = self.values(extension.file, &self.program.symbol(extension).bases);
                        let mut traits = traits.iter().filter(|base| matches!(base, Value::Object(_)));
                        traits.find_map(|base| self.inherited_member(base, receiver, name, space))
                    })
                })
            }
            _ => None,
        }
    }

    pub fn bindings(&self, object: &Object) -> Bindings {
        self.generics(object.class).zip(object.args.iter().cloned()).collect()
    }

    pub fn first_member(
        &mut self,
        lineage: &[Value],
        bindings: &Bindings,
        receiver: &Value,
        name: NameHash,
        space: Space,
    ) -> Option<Value> {
        let (program, has_overloads) = (self.program, self.family.rules.overloads);
        let mut overloads: Vec<Candidate> = Vec::new();
        let mut unknown = None;
        for ancestor in lineage {
            let (own, extensions) = match ancestor {
                Value::Object(open) => {
                    let own = self.own_member(open.class, name, space, Reach::Inside).map(|found| {
                        let mut own: Bindings = self.bindings(open);
                        own.iter_mut().for_each(|(_, value)| *value = value.substitute(bindings));
                        self.bind(found, open.class, own, receiver)
                    });
                    (own, program.extensions.get(&open.class))
                }
                Value::Foreign(outside) if self.family.rules.implicit_members => {
                    (None, self.family.outside_extensions.get(outside))
                }
                _ => continue,
            };
            let added = extensions.filter(|_| has_overloads || !own.as_ref().is_some_and(Value::is_known)).and_then(
                |extensions| self.extension_member(extensions, &ancestor.substitute(bindings), receiver, name, space),
            );
            // A prototype, or a field of unknown type, gives way to a definition.
            let mut other = None;
            for found in [own, added].into_iter().flatten() {
                match found {
                    Value::Named(more, _) if has_overloads && program.symbol(more[0].sym).kind.is_callable() => {
                        overloads.extend(more.iter().cloned());
                    }
                    value if value.is_known() => other = other.or(Some(value)),
                    _ => unknown = Some(Value::Unknown),
                }
            }
            if overloads.is_empty() && other.is_some() {
                return other;
            }
            if name == CONSTRUCTOR && !overloads.is_empty() {
                break;
            }
        }
        if overloads.is_empty() { unknown } else { Some(Value::Named(overloads.into(), Evidence::Receiver)) }
    }

    /// Ties a member of `owner` to the receiver and its type arguments.
    pub fn bind(&self, found: Value, owner: Sym, mut bindings: Bindings, receiver: &Value) -> Value {
        bindings.push((SELF, receiver.clone()));
        let Value::Named(candidates, evidence) = &found else { return found.substitute(&bindings) };
        let tie = |candidate: &Candidate| match self.program.parent(candidate.sym) == owner {
            true => Candidate { sym: candidate.sym, bindings: bindings.clone() },
            false => candidate.clone(),
        };
        Value::Named(candidates.iter().map(tie).collect(), Evidence::Receiver.min(*evidence))
    }
}

fn merge_alternatives(found: Vec<Value>, all_hold: bool) -> Value {
    let mut candidates: Vec<Candidate> = Vec::new();
    for value in &found {
        match value {
            Value::Named(..) if all_hold => return value.clone(),
            Value::Named(more, _) if candidates.iter().all(|old| old.sym != more[0].sym) => {
                candidates.extend(more.iter().cloned());
            }
            _ => {}
        }
    }
    if candidates.is_empty() { Value::union(found) } else { Value::Named(candidates.into(), Evidence::Union) }
}
