//! Works out what a structural type comes to: an object with members, a union of constants, and so on.
//!
//! Invariant: the types of members, items and parameters are worked out only when they are asked for, so a type that
//! mentions itself costs nothing.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::base::kinds::Kind;
use crate::semantics::facts::{ExprId, Mark, NameHash, Space, Written, WrittenId};
use crate::semantics::link::check::Checker;
use crate::semantics::link::program::{FileId, GlobalSymbol};
use crate::semantics::link::value::Value;

/// One demand takes no more steps than this, and they nest no deeper than that.
const MAX_STEPS: usize = 20_000;
const MAX_DEPTH: usize = 64;
/// An intersection of unions with more combinations than this is unknown.
const MAX_COMBINATIONS: usize = 64;

/// A type that has not been worked out yet, with the arguments of the generic type that it is written in.
#[derive(Clone)]
pub struct Lazy {
    file: FileId,
    id: WrittenId,
    arguments: Rc<[(NameHash, Lazy)]>,
}

/// One of the alternatives that a type comes to. A type without values has none.
#[derive(Clone)]
pub enum Choice<'p> {
    Unknown,
    Scalar,
    Constant(Constant<'p>),
    /// An instance of a class.
    Instance(GlobalSymbol),
    Object(Object<'p>),
    List(Lazy),
    Function {
        params: Vec<Lazy>,
        returns: Lazy,
    },
}

#[derive(Clone, Copy)]
pub struct Constant<'p> {
    /// Its value, or the name of a variant whose value is not written.
    pub text: &'p str,
    pub variant: Option<GlobalSymbol>,
}

#[derive(Clone, Default)]
pub struct Object<'p> {
    pub members: Vec<Member<'p>>,
    /// Whether it may have other members too.
    pub is_open: bool,
    /// The type of any other member, if it is a dictionary.
    pub other_values: Option<Lazy>,
}

#[derive(Clone)]
pub struct Member<'p> {
    pub name: &'p str,
    pub is_required: bool,
    /// It has all of these types at once.
    pub types: Vec<Lazy>,
    /// Whether it is there for one constant of a union.
    pub is_case: bool,
}

/// Works out the types of one demand.
pub struct Types<'c, 'p> {
    pub checker: &'c mut Checker<'p>,
    /// The declarations that the types so far were taken from.
    pub trail: Vec<GlobalSymbol>,
    steps: usize,
    depth: usize,
}

impl Lazy {
    fn beside(&self, id: WrittenId) -> Self {
        Self { id, ..self.clone() }
    }
}

impl<'p> Object<'p> {
    pub fn member(&self, name: &str) -> Option<&Member<'p>> {
        self.members.iter().find(|member| member.name == name)
    }

    fn merged(mut self, other: &Self) -> Self {
        let places: FxHashMap<&str, usize> = self.members.iter().map(|member| member.name).zip(0..).collect();
        for member in &other.members {
            match places.get(member.name) {
                Some(&place) => {
                    self.members[place].is_required |= member.is_required;
                    self.members[place].types.extend_from_slice(&member.types);
                }
                None => self.members.push(member.clone()),
            }
        }
        self.is_open |= other.is_open;
        self
    }
}

impl<'c, 'p> Types<'c, 'p> {
    pub fn new(checker: &'c mut Checker<'p>) -> Self {
        Self { checker, trail: Vec::new(), steps: 0, depth: 0 }
    }

    /// What a type of the file that is checked comes to.
    pub fn own(&mut self, id: WrittenId) -> Vec<Choice<'p>> {
        self.choices(&Lazy { file: self.checker.file, id, arguments: Rc::new([]) })
    }

    fn choices(&mut self, lazy: &Lazy) -> Vec<Choice<'p>> {
        self.steps += 1;
        if self.steps > MAX_STEPS || self.depth >= MAX_DEPTH {
            return vec![Choice::Unknown];
        }
        self.depth += 1;
        let choices = self.work_out(lazy).unwrap_or_else(|| vec![Choice::Unknown]);
        self.depth -= 1;
        choices
    }

    /// What a value comes to that has all of these types.
    pub fn intersection(&mut self, parts: &[Lazy]) -> Vec<Choice<'p>> {
        let Some((first, rest)) = parts.split_first() else { return vec![Choice::Unknown] };
        let mut combined = self.choices(first);
        for part in rest {
            let choices = self.choices(part);
            if combined.len() * choices.len() > MAX_COMBINATIONS {
                return vec![Choice::Unknown];
            }
            combined = combined.iter().flat_map(|left| choices.iter().map(|right| both(left, right))).collect();
        }
        combined
    }

    /// It is `None` if the type is not known.
    fn work_out(&mut self, lazy: &Lazy) -> Option<Vec<Choice<'p>>> {
        let at = |id: &WrittenId| lazy.beside(*id);
        let only = match &self.checker.program.facts(lazy.file).checks.written[lazy.id.0] {
            Written::Unknown => return None,
            Written::Never => return Some(Vec::new()),
            Written::Scalar => Choice::Scalar,
            Written::Constant(text) => Choice::Constant(Constant { text, variant: None }),
            Written::List(item) => Choice::List(at(item)),
            Written::Function { params, returns } => {
                Choice::Function { params: params.iter().map(at).collect(), returns: at(returns) }
            }
            Written::Object { properties, is_open } => {
                let members = properties.iter().map(|property| Member {
                    name: &property.name,
                    is_required: property.is_required,
                    types: vec![at(&property.value)],
                    is_case: false,
                });
                let object = Object { members: members.collect(), is_open: *is_open, other_values: None };
                Choice::Object(object)
            }
            Written::Named { name, args } => return self.named(lazy, *name, args),
            Written::TypeOf(value) => return self.type_of(lazy.file, *value),
            Written::Union(options) => return Some(options.iter().flat_map(|id| self.choices(&at(id))).collect()),
            Written::Intersection(parts) => return Some(self.intersection(&parts.iter().map(at).collect::<Vec<_>>())),
            Written::First(first, second) => {
                let choices = self.choices(&at(first));
                return Some(if matches!(choices[..], [Choice::Unknown]) {
                    self.choices(&at(second))
                } else {
                    choices
                });
            }
            Written::Requiring { of, are_required } => {
                let mut choices = self.choices(&at(of));
                for choice in &mut choices {
                    if let Choice::Object(object) = choice {
                        object.members.iter_mut().for_each(|member| member.is_required = *are_required);
                    }
                }
                return Some(choices);
            }
            Written::Picked { of, keys, keeps_named } => self.picked(&at(of), &at(keys), *keeps_named)?,
            Written::Record { keys, value, is_mapped } => {
                let keys = if *is_mapped { Lazy { arguments: Rc::new([]), ..at(keys) } } else { at(keys) };
                self.record(&keys, at(value))
            }
            Written::Keys(of) => {
                let object = self.only_object(&at(of)).filter(|object| !object.is_open)?;
                let keys = object.members.iter().map(|member| Constant { text: member.name, variant: None });
                return Some(keys.map(Choice::Constant).collect());
            }
            Written::Member { of, keys } => return self.members(&at(of), &at(keys)),
            Written::Item(of) => {
                return self
                    .part_of_each(&at(of), |choice| if let Choice::List(item) = choice { Some(item) } else { None });
            }
            Written::Input { of, position } => {
                let (params, _) = self.only_function(&at(of))?;
                return Some(self.choices(params.get(*position)?));
            }
            Written::Output(of) => {
                let (_, returns) = self.only_function(&at(of))?;
                return Some(self.choices(&returns));
            }
            Written::Props(of) => return self.props(&at(of)),
        };
        Some(vec![only])
    }

    fn named(&mut self, lazy: &Lazy, name: ExprId, args: &[WrittenId]) -> Option<Vec<Choice<'p>>> {
        let program = self.checker.program;
        let symbol = match self.checker.evaluator.resolve(lazy.file, name, Space::TYPE) {
            Value::Class(instance) => {
                let Value::Param(param) = &*instance else { return None };
                let (_, argument) = lazy.arguments.iter().find(|(name, _)| *name == param.name)?;
                return Some(self.choices(argument));
            }
            Value::Named(only, _) if only.len() == 1 && !program.is_library(only[0].symbol.file) => only[0].symbol,
            _ => return None,
        };
        self.trail.push(symbol);
        match program.kind(symbol) {
            Kind::Enum => Some(self.variants(symbol)),
            Kind::Variant => Some(vec![self.variant(symbol)]),
            Kind::Class => Some(vec![Choice::Instance(symbol)]),
            Kind::Interface | Kind::Type => {
                let arguments = program.generics(symbol).zip(args.iter().map(|&arg| lazy.beside(arg))).collect();
                let id = self.checker.details(symbol)?.written?;
                Some(self.choices(&Lazy { file: symbol.file, id, arguments }))
            }
            _ => None,
        }
    }

    pub fn variants(&mut self, owner: GlobalSymbol) -> Vec<Choice<'p>> {
        self.checker.variants_of(owner).into_iter().map(|variant| self.variant(variant)).collect()
    }

    fn variant(&self, variant: GlobalSymbol) -> Choice<'p> {
        let program = self.checker.program;
        let written = self.checker.details(variant).and_then(|details| details.written);
        let text = match written.map(|id| &program.facts(variant.file).checks.written[id.0]) {
            Some(Written::Constant(text)) => text,
            _ => program.name_text(variant),
        };
        Choice::Constant(Constant { text, variant: Some(variant) })
    }

    fn type_of(&mut self, file: FileId, value: ExprId) -> Option<Vec<Choice<'p>>> {
        let program = self.checker.program;
        let Value::Named(found, _) = self.checker.evaluator.resolve(file, value, Space::TERM) else { return None };
        let [only] = &found[..] else { return None };
        if only.offered_as().is_some() {
            return None;
        }
        let mut symbol = only.symbol;
        if program.kind(symbol) == Kind::Variant {
            return Some(vec![self.variant(symbol)]);
        }
        // The type of a class is that of its constructor, unless it is a component.
        if program.kind(symbol) == Kind::Class && self.checker.details(symbol)?.written.is_none() {
            let constructors = self.checker.evaluator.constructors_of_class(symbol)?;
            let [constructor] = &constructors[..] else { return None };
            symbol = constructor.symbol;
        }
        self.trail.push(symbol);
        let id = self.checker.details(symbol)?.written?;
        Some(self.choices(&Lazy { file: symbol.file, id, arguments: Rc::new([]) }))
    }

    fn only_object(&mut self, lazy: &Lazy) -> Option<Object<'p>> {
        match <[Choice; 1]>::try_from(self.choices(lazy)) {
            Ok([Choice::Object(object)]) => Some(object),
            _ => None,
        }
    }

    /// The parameters and result of a function, which may also be absent.
    fn only_function(&mut self, lazy: &Lazy) -> Option<(Vec<Lazy>, Lazy)> {
        let mut choices = self.choices(lazy);
        choices.retain(|choice| !matches!(choice, Choice::Scalar));
        match <[Choice; 1]>::try_from(choices) {
            Ok([Choice::Function { params, returns }]) => Some((params, returns)),
            _ => None,
        }
    }

    /// The constants of a union that has nothing else.
    fn constants(&mut self, lazy: &Lazy) -> Option<Vec<Constant<'p>>> {
        let as_constant = |choice| if let Choice::Constant(constant) = choice { Some(constant) } else { None };
        self.choices(lazy).into_iter().map(as_constant).collect()
    }

    fn picked(&mut self, of: &Lazy, keys: &Lazy, keeps_named: bool) -> Option<Choice<'p>> {
        let keys = self.constants(keys)?;
        let mut object = self.only_object(of)?;
        // To omit from a type with an index signature loses all its named members.
        if object.is_open && !keeps_named {
            return None;
        }
        object.members.retain(|member| keys.iter().any(|key| key.text == member.name) == keeps_named);
        Some(Choice::Object(object))
    }

    fn record(&mut self, keys: &Lazy, value: Lazy) -> Choice<'p> {
        let Some(keys) = self.constants(keys) else {
            return Choice::Object(Object { members: Vec::new(), is_open: true, other_values: Some(value) });
        };
        self.trail.splice(0..0, keys.iter().rev().filter_map(|key| key.variant));
        let member = |key: &Constant<'p>| Member {
            name: key.text,
            is_required: true,
            types: vec![value.clone()],
            is_case: true,
        };
        Choice::Object(Object { members: keys.iter().map(member).collect(), ..Object::default() })
    }

    fn members(&mut self, of: &Lazy, keys: &Lazy) -> Option<Vec<Choice<'p>>> {
        let keys = self.constants(keys)?;
        let mut found = Vec::new();
        let mut is_anywhere = false;
        for choice in self.choices(of) {
            let object = match choice {
                Choice::Object(object) => object,
                Choice::Unknown | Choice::Instance(_) => return None,
                _ => continue,
            };
            for key in &keys {
                let types = match object.member(key.text) {
                    Some(member) => &member.types[..],
                    None if object.is_open => object.other_values.as_slice(),
                    None => continue,
                };
                is_anywhere = true;
                found.extend(self.intersection(types));
            }
        }
        if is_anywhere { Some(found) } else { None }
    }

    /// The union of one part of each alternative that has such a part.
    fn part_of_each(&mut self, of: &Lazy, part: fn(Choice) -> Option<Lazy>) -> Option<Vec<Choice<'p>>> {
        let mut choices = self.choices(of);
        choices.retain(|choice| !matches!(choice, Choice::Scalar));
        let parts: Vec<Lazy> = choices.into_iter().map(part).collect::<Option<_>>()?;
        parts.first()?;
        Some(parts.iter().flat_map(|part| self.choices(part)).collect())
    }

    fn props(&mut self, component: &Lazy) -> Option<Vec<Choice<'p>>> {
        let (params, _) = self.only_function(component)?;
        // A file that gives its components defaults is marked as a whole.
        if self.trail.iter().any(|symbol| self.checker.is_marked(symbol.file.top_level(), Mark::Rewritten)) {
            return None;
        }
        Some(params.first().map_or(vec![Choice::Object(Object::default())], |props| self.choices(props)))
    }
}

/// What a value is that is both of two things.
fn both<'p>(left: &Choice<'p>, right: &Choice<'p>) -> Choice<'p> {
    match (left, right) {
        (Choice::Object(left), Choice::Object(right)) => Choice::Object(left.clone().merged(right)),
        (Choice::Object(object), Choice::Unknown) | (Choice::Unknown, Choice::Object(object)) => {
            Choice::Object(Object { is_open: true, other_values: None, ..object.clone() })
        }
        _ => Choice::Unknown,
    }
}
