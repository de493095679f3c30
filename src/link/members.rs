//! Finds a member of a value: through its type, the type's extensions, and what it inherits.

use std::rc::Rc;

use super::evaluate::Evaluator;
use super::names::{DELEGATE, Word};
use super::program::Sym;
use super::rules::Target;
use super::value::{Bindings, Candidate, FOREIGN, Object, SELF, Value};
use crate::facts::{Form, NameHash, Reach, Space};
use crate::model::{Evidence, Kind};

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
                .unwrap_or(Value::Unknown),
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
                Value::Unknown => self.blanket_member(receiver, name, space).unwrap_or(Value::Unknown),
                found => found,
            },
            Value::Super(class) => {
                let this = Value::object(*class, Vec::new());
                let bases = self.lineage(*class);
                self.first_member(&bases[1..], &Vec::new(), &this, name, space).unwrap_or(FOREIGN)
            }
            Value::Tuple(items) => match word.0.parse::<usize>() {
                Ok(position) => items.get(position).cloned().unwrap_or(Value::Unknown),
                Err(_) => FOREIGN,
            },
            Value::Function(_) => FOREIGN,
            Value::Union(options) => {
                // The bounds of a type parameter all hold at once; other unions are alternatives.
                let is_bound = matches!(receiver, Value::Param(_));
                let find = |option| self.member_for(option, if is_bound { receiver } else { option }, word, space);
                let found: Vec<Value> = options.iter().map(find).collect();
                merge_alternatives(found, is_bound)
            }
            Value::Object(_) | Value::Foreign(_) => match self.inherited_member(of, receiver, name, space) {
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
        if let Some(found) = self.blanket_member(of, word.1, space) {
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

    fn blanket_member(&mut self, receiver: &Value, name: NameHash, space: Space) -> Option<Value> {
        let family = self.family;
        family.blanket_extensions.iter().find_map(|&extension| {
            let bases = self.values(extension.file, &self.program.symbol(extension).bases);
            let own = self.extension_member(std::slice::from_ref(&extension), receiver, receiver, name, space);
            let found = own.or_else(|| bases.iter().find_map(|b| self.inherited_member(b, receiver, name, space)));
            // The bound is not checked, so this is less sure than a member of the type itself.
            found.map(|found| found.through(Evidence::Union))
        })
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
        let mut overloads: Vec<Candidate> = Vec::new();
        let mut unknown = None;
        for ancestor in lineage {
            let Value::Object(open) = ancestor else { continue };
            let found = match self.own_member(open.class, name, space, Reach::Inside) {
                Some(found) => {
                    let mut own: Bindings = self.bindings(open);
                    own.iter_mut().for_each(|(_, value)| *value = value.substitute(bindings));
                    Some(self.bind(found, open.class, own, receiver))
                }
                None => self.program.extensions.get(&open.class).and_then(|extensions| {
                    self.extension_member(extensions, &ancestor.substitute(bindings), receiver, name, space)
                }),
            };
            match found {
                Some(Value::Named(more, _))
                    if self.family.rules.overloads && self.program.symbol(more[0].sym).kind == Kind::Method =>
                {
                    overloads.extend(more.iter().cloned());
                }
                Some(value) if value.is_known() && overloads.is_empty() => return Some(value),
                Some(_) => unknown = Some(Value::Unknown),
                None => {}
            }
        }
        if overloads.is_empty() { unknown } else { Some(Value::Named(overloads.into(), Evidence::Receiver)) }
    }

    /// A type's own methods come before those that it has for a trait.
    fn extension_member(
        &mut self,
        extensions: &[Sym],
        of: &Value,
        receiver: &Value,
        name: NameHash,
        space: Space,
    ) -> Option<Value> {
        let (mut inherent, mut for_traits) = (Vec::new(), Vec::new());
        for &extension in extensions {
            let Some(found) = self.own_member(extension, name, space, Reach::Inside) else { continue };
            let (target, mut bindings) = (self.declared(extension), Vec::new());
            if self.contradicts(&target, of) {
                continue;
            }
            self.unify(&target, of, &mut bindings);
            let is_inherent = self.program.symbol(extension).bases.is_empty();
            match self.bind(found, extension, bindings, receiver) {
                Value::Named(more, _) if is_inherent => inherent.extend(more.iter().cloned()),
                Value::Named(more, _) => for_traits.extend(more.iter().cloned()),
                other => return Some(other),
            }
        }
        let found = if inherent.is_empty() { for_traits } else { inherent };
        (!found.is_empty()).then(|| Value::Named(found.into(), Evidence::Receiver))
    }

    /// Whether an extension of `Box<A>` is being tried on a `Box<B>`.
    fn contradicts(&self, target: &Value, of: &Value) -> bool {
        let (Value::Object(target), Value::Object(of)) = (target, of) else { return false };
        target.args.iter().zip(&of.args).any(|pair| match pair {
            (Value::Object(wanted), Value::Object(given)) => wanted.class != given.class,
            _ => false,
        })
    }

    /// Ties a member of `owner` to the receiver and its type arguments.
    fn bind(&self, found: Value, owner: Sym, mut bindings: Bindings, receiver: &Value) -> Value {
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
