//! Works out the type of a term, and of what a name stands for.
//!
//! Invariant: each symbol whose declaration gives a type is put on the trail, so that a change to it can be blamed.

use std::rc::Rc;

use super::Types;
use super::model::{ARRAY, Type};
use crate::base::kinds::{Evidence, Kind, ParamKind};
use crate::semantics::facts::{ExprId, Form, NO_TERM, Sort, Space, Term, TermId, UnaryOperator};
use crate::semantics::link::program::{FileId, GlobalSymbol};
use crate::semantics::link::value::Value;

/// A term remembers this many of the symbols that its type rests on.
const MAX_TRAIL: usize = 24;
/// The results of a function with more `return` statements are not worked out.
const MAX_ALTERNATIVES: usize = 8;

impl<'p> Types<'_, 'p> {
    pub fn term(&self, file: FileId, id: TermId) -> &'p Term {
        self.program.facts(file).checks.typing.as_ref().map_or(&Term::Unknown, |typing| typing.term(id))
    }

    pub fn type_of(&mut self, file: FileId, id: TermId) -> Type {
        if id == NO_TERM {
            return Type::Unknown;
        }
        if let Some((known, trail)) = self.known.get(&(file, id)) {
            self.trail.extend_from_slice(trail);
            return known.clone();
        }
        // A term that depends on itself finds this placeholder.
        self.known.insert((file, id), (Type::Unknown, Rc::new([])));
        let start = self.trail.len();
        let found = self.step(|this| this.evaluate(file, id)).unwrap_or(Type::Unknown);
        self.trail.truncate(if found.is_unknown() { start } else { start + MAX_TRAIL });
        self.known.insert((file, id), (found.clone(), self.trail[start..].into()));
        found
    }

    /// The type that a term is declared with, whatever tests have shown of it.
    pub fn unnarrowed_type(&mut self, file: FileId, id: TermId) -> Type {
        self.type_of(file, self.without_narrowing(file, id))
    }

    pub fn without_narrowing(&self, file: FileId, id: TermId) -> TermId {
        self.program.facts(file).checks.typing.as_ref().map_or(id, |typing| typing.without_narrowing(id))
    }

    fn evaluate(&mut self, file: FileId, id: TermId) -> Type {
        match self.term(file, id) {
            Term::Unknown => Type::Unknown,
            Term::Null => Type::Null,
            Term::Literal(Sort::Text, _) if self.rules.has_references => {
                Type::pointer(Type::builtin(Sort::Text, "str", Vec::new()), false)
            }
            Term::Literal(_, text) if self.rules.converts_freely && text == "0" => Type::Unknown,
            Term::Number if self.rules.converts_freely => Type::Unknown,
            Term::Literal(sort, text) => Type::Literal(*sort, text.as_str().into()),
            Term::Number => Type::any_number(),
            Term::Lambda => Type::Function(None),
            Term::Written(text, from) => self.written(text, file.symbol(*from)),
            Term::Name(meaning) => self.type_of_name(file, *meaning),
            Term::Member { owner, meaning, .. } => {
                let is_tested = self.without_narrowing(file, *owner) != *owner;
                let owner = self.unnarrowed_type(file, *owner);
                let member = self.type_of_name(file, *meaning);
                // The linker takes `Required<Cart>` for a `Cart`, though fewer of its fields can be absent.
                let may_be_mapped = self.rules.is_structural && !matches!(owner, Type::Class(_));
                if is_tested || (may_be_mapped && matches!(member, Type::Union(_))) {
                    narrowed(&member)
                } else {
                    member
                }
            }
            Term::Call { callee, name, meaning, args } => {
                let result = self.result_of_call(file, *callee, name, *meaning, args);
                // A test may have shown the receiver to be of a subclass, whose method gives a more exact class.
                match *self.term(file, self.without_narrowing(file, *callee)) {
                    Term::Member { owner, .. }
                        if self.without_narrowing(file, owner) != owner && matches!(result, Type::Class(_)) =>
                    {
                        Type::Unknown
                    }
                    _ => result,
                }
            }
            &Term::Expected { call, position } => self.expected(file, call, position).unwrap_or(Type::Unknown),
            &Term::Binary(operator, left, right) => {
                let (left, right) = (self.type_of(file, left), self.type_of(file, right));
                self.binary(operator, &left, &right).unwrap_or(Type::Unknown)
            }
            &Term::Unary(operator, operand) => {
                let operand = self.type_of(file, operand);
                self.unary(operator, &operand).unwrap_or(Type::Unknown)
            }
            Term::Tuple(items) => Type::Tuple(items.iter().map(|&item| self.type_of(file, item)).collect()),
            Term::List(first) => Type::builtin(Sort::List, "", vec![self.type_of(file, *first)]),
            Term::OneOf(options) if options.len() <= MAX_ALTERNATIVES => {
                let options: Vec<Type> = options.iter().map(|&option| self.type_of(file, option)).collect();
                let held: Vec<Type> = options.iter().map(|option| self.held(option, false)).collect();
                match &options[..] {
                    [Type::Null] => Type::Null,
                    _ if held.iter().all(|other| other.sort().is_some() && *other == held[0]) => held[0].clone(),
                    [_] => held[0].clone(),
                    _ => Type::Unknown,
                }
            }
            Term::OneOf(_) => Type::Unknown,
        }
    }

    /// The one symbol of the repository that an expression surely names.
    pub fn only_symbol(&mut self, file: FileId, meaning: ExprId) -> Option<GlobalSymbol> {
        let Value::Named(found, evidence) = self.evaluator.resolve(file, meaning, Space::TERM) else { return None };
        let [only] = &found[..] else { return None };
        if only.offered_as().is_some() {
            return None;
        }
        if evidence < Evidence::Union || self.program.is_library(only.symbol.file) { None } else { Some(only.symbol) }
    }

    fn type_of_name(&mut self, file: FileId, meaning: ExprId) -> Type {
        let Some(symbol) = self.only_symbol(file, meaning) else { return Type::Unknown };
        let declaration = self.program.declaration(symbol);
        if declaration.kind == Kind::Variant && declaration.params.is_empty() && !self.rules.makes_classes_of_literals {
            let owner = self.program.parent(symbol);
            let is_enum = self.program.kind(owner) == Kind::Enum && !self.rules.has_references;
            return if is_enum { self.type_declared_by(owner, &[]) } else { Type::Unknown };
        }
        if declaration.holds_value() {
            return self.type_held_by(symbol).unwrap_or(Type::Unknown);
        }
        // Where there are overloads, a method's name alone is no value.
        if declaration.kind == Kind::Function && !self.program.rules(file).overloads {
            return self.signature_of(symbol).unwrap_or(Type::Unknown);
        }
        Type::Unknown
    }

    fn type_held_by(&mut self, symbol: GlobalSymbol) -> Option<Type> {
        let annotations = self.annotations(symbol)?;
        self.trail.push(symbol);
        if self.program.kind(symbol).is_callable() {
            return self.result_of(symbol);
        }
        if !annotations.holds.is_empty() {
            let written = self.written(&annotations.holds, symbol);
            return Some(if annotations.is_optional { written.or_null() } else { written });
        }
        // A base class can declare another type for the same field, or give it another meaning.
        let owner = self.program.parent(symbol);
        if self.program.rules(symbol.file).is_dynamic && !self.program.declaration(owner).bases.is_empty() {
            return None;
        }
        // Where no tool checks types, a variable can be given anything later.
        let typing = self.program.facts(symbol.file).checks.typing.as_ref()?;
        if typing.rules.is_never_checked && self.program.kind(symbol) != Kind::Constant {
            return None;
        }
        if self.program.form(symbol) == Form::Assigned
            && let Some(constructors) = self.evaluator.constructors_of_class(owner)
        {
            self.trail.push(constructors[0].symbol);
        }
        Some(self.type_of(symbol.file, annotations.inferred))
    }

    fn signature_of(&mut self, function: GlobalSymbol) -> Option<Type> {
        let params = &self.program.declaration(function).params;
        let annotations = self.annotations(function)?;
        let is_plain = params.iter().all(|param| param.by_position && param.kind != ParamKind::Variadic);
        if !is_plain || params.len() != annotations.params.len() || self.program.form(function) == Form::Overload {
            return None;
        }
        self.trail.push(function);
        let required = params.iter().filter(|param| param.kind == ParamKind::Positional).count();
        let types = (0..params.len()).map(|position| self.parameter_type(function, position)).collect();
        Some(Type::function(types, required, self.result_of(function)?))
    }

    /// What a place takes. It is `None` if nothing is known of the place, not even that it takes one value.
    pub fn place_type(&mut self, place: TermId) -> Option<Type> {
        match *self.typing.term(place) {
            Term::Unary(UnaryOperator::OrNull, inner) => Some(self.place_type(inner)?.or_null()),
            Term::Name(meaning) | Term::Member { meaning, .. } => {
                let symbol = self.only_symbol(self.file, meaning)?;
                // A setter or an assignment elsewhere can allow more than a getter or the first value shows.
                let is_written = !self.annotations(symbol)?.holds.is_empty() && self.program.kind(symbol).is_variable();
                let is_dynamic = self.program.rules(self.file).is_dynamic;
                let is_place =
                    self.program.declaration(symbol).holds_value() && self.program.kind(symbol) != Kind::Constant;
                if !is_place || (is_dynamic && !is_written) {
                    return None;
                }
                let held = self.type_held_by(symbol)?;
                Some(if self.rules.is_structural { held.or_null() } else { held })
            }
            Term::Written(ref text, _) if text.ends_with('…') => None,
            _ => Some(self.type_of(self.file, place)),
        }
    }

    /// What a variable or constant holds that is given a value of this type.
    pub fn held(&self, value: &Type, is_constant: bool) -> Type {
        match value {
            Type::Null => Type::Unknown,
            // The assignment is the fault, and the uses of its variable need not repeat that.
            Type::Tuple(_) | Type::Void if self.rules.counts_results => Type::Unknown,
            Type::Literal(sort, _) if !sort.is_scalar() => Type::Unknown,
            Type::Literal(..) if is_constant => value.clone(),
            Type::Literal(sort, _) if self.rules.settles_literals => {
                Type::builtin(*sort, self.rules.first_name(*sort), Vec::new())
            }
            Type::Literal(sort, _) => Type::any_of(*sort),
            // The other items of the literal may be of other types than its first.
            Type::Builtin { sort: Sort::List, name: "", .. } => Type::builtin(Sort::List, ARRAY, vec![Type::Unknown]),
            Type::Tuple(items) => {
                let held_item =
                    |item: &Type| if matches!(item, Type::Tuple(_)) { Type::Unknown } else { self.held(item, false) };
                Type::Tuple(items.iter().map(held_item).collect())
            }
            _ => value.clone(),
        }
    }
}

/// What is still sure of a value that tests may have narrowed.
pub fn narrowed(declared: &Type) -> Type {
    let mut present = declared.options().iter().filter(|option| **option != Type::Null);
    match (present.next(), present.next()) {
        // A test can show a string to be one literal, and an instance to be of a subclass.
        (Some(text), None) if text.is(Sort::Text) => Type::any_of(Sort::Text),
        (Some(Type::Class(_)), _) => Type::Unknown,
        (Some(Type::Builtin { sort, name, args }), None) if args.iter().any(|arg| matches!(arg, Type::Union(_))) => {
            Type::builtin(*sort, name, Vec::new())
        }
        (Some(Type::Tuple(items)), None) => Type::Tuple(items.iter().map(narrowed).collect()),
        (Some(only), None) => only.clone(),
        _ => Type::Unknown,
    }
}
