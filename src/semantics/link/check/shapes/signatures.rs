//! Tells why one member cannot stand for another. Each answer is the end of a sentence about the first of the two.
//!
//! Invariant: two types differ only if neither can be another spelling of the other.

use crate::base::kinds::ParamKind;
use crate::base::text::count;
use crate::semantics::facts::{Conformance, Form, Mark, NameHash, Parameter, UNKNOWN};
use crate::semantics::link::check::Checker;
use crate::semantics::link::value::{Candidate, FOREIGN, Value};

/// Type arguments are compared no deeper than this.
const MAX_DEPTH: usize = 4;

impl<'p> Checker<'p> {
    pub(super) fn misfit(&mut self, own: &Candidate, base: &Candidate, conformance: Conformance) -> Option<String> {
        let program = self.program;
        let (mine, theirs) = (program.declaration(own.symbol), program.declaration(base.symbol));
        let is_unlike =
            mine.holds_value() != theirs.holds_value() || [mine.form, theirs.form].contains(&Form::Overload);
        if is_unlike || self.is_marked(own.symbol, Mark::Rewritten) || self.is_marked(base.symbol, Mark::Rewritten) {
            return None;
        }
        if let (Some(mine), Some(theirs)) = (self.details(own.symbol), self.details(base.symbol)) {
            if mine.has(Mark::Async) != theirs.has(Mark::Async) {
                // A plain function can do as an asynchronous one if it returns something to wait for.
                let plain = if mine.has(Mark::Async) { theirs } else { mine };
                let result = plain.returns.as_deref().unwrap_or_default();
                let may_be_awaited =
                    ["Future", "Await", "Coroutine", "Async", "Any"].iter().any(|word| result.contains(word));
                return if may_be_awaited { None } else { Some("only one of them is asynchronous".to_owned()) };
            }
            if mine.receiver != theirs.receiver && !mine.receiver.is_empty() && !theirs.receiver.is_empty() {
                return Some(format!("it takes {} in place of {}", mine.receiver, theirs.receiver));
            }
            if mine.has(Mark::Throws) && !theirs.has(Mark::Throws) {
                return Some("only it can throw".to_owned());
            }
        }
        self.parameter_misfit(own, base, conformance).or_else(|| self.result_misfit(own, base, conformance))
    }

    pub(super) fn parameter_misfit(
        &mut self,
        own: &Candidate,
        base: &Candidate,
        conformance: Conformance,
    ) -> Option<String> {
        let program = self.program;
        let (mine, theirs) = (program.declaration(own.symbol), program.declaration(base.symbol));
        let is_of_kin = !std::ptr::eq(program.rules(own.symbol.file), program.rules(base.symbol.file));
        if mine.holds_value() || theirs.holds_value() || is_of_kin {
            return None;
        }
        let is_strict = matches!(conformance, Conformance::Overload | Conformance::Exact);
        if !can_take_as_many(&mine.params, &theirs.params, conformance) {
            return Some(format!(
                "it takes {} in place of {}",
                count(mine.params.len(), "parameter"),
                theirs.params.len()
            ));
        }
        if let Some(label) = self.lacking_label(own, base, conformance) {
            return Some(format!("it has no parameter {label}"));
        }
        for (position, (my, their)) in mine.params.iter().zip(&theirs.params).enumerate() {
            let is_gathering = [my.kind, their.kind].contains(&ParamKind::Variadic) && my.kind != their.kind;
            if !is_strict && (is_gathering || !my.by_position || !their.by_position) {
                break;
            }
            let my_type = self.evaluator.value(own.symbol.file, my.value).substitute(&own.bindings);
            let their_type = self.evaluator.value(base.symbol.file, their.value).substitute(&base.bindings);
            let written = |member: &Candidate| Some(self.details(member.symbol)?.params.get(position)?.as_str());
            let (my_text, their_text) = (written(own), written(base));
            let differs = match conformance {
                // `String...` can stand for `String[]`, but not for `String`.
                _ if is_gathering => self.evaluator.is_same_type(&my_type, &their_type),
                Conformance::Overload => self.are_other_types(&my_type, &their_type, MAX_DEPTH),
                Conformance::Exact => {
                    self.are_other_types(&my_type, &their_type, MAX_DEPTH) || differ_in_pointers(my_text, their_text)
                }
                Conformance::Substitute => {
                    are_other_scalars(my_text, their_text)
                        || self.is_other_class((&my_type, my_text), (&their_type, their_text))
                }
                Conformance::Prefix => are_other_scalars(my_text, their_text),
            };
            if differs {
                return Some(format!("its parameter {} has another type", position + 1));
            }
        }
        None
    }

    /// A label that callers of `base` must write, and `own` does not take.
    fn lacking_label(&self, own: &Candidate, base: &Candidate, conformance: Conformance) -> Option<&'p str> {
        let program = self.program;
        let mine = &program.declaration(own.symbol).params;
        if mine.iter().any(|param| param.kind == ParamKind::KeywordVariadic) {
            return None;
        }
        let my_names = &program.facts(own.symbol.file).names;
        let their_names = &program.facts(base.symbol.file).names;
        let mut labelled = program
            .declaration(base.symbol)
            .params
            .iter()
            .enumerate()
            .filter(|(_, param)| !param.by_position && param.kind != ParamKind::KeywordVariadic);
        let (_, lacking) = labelled.find(|&(position, their)| {
            let is_same = |my: &Parameter| my_names.hash(my.label) == their_names.hash(their.label);
            match conformance {
                Conformance::Overload => !mine.get(position).is_some_and(is_same),
                _ => !mine.iter().any(is_same),
            }
        })?;
        Some(their_names.text(lacking.label))
    }

    pub(super) fn result_misfit(
        &mut self,
        own: &Candidate,
        base: &Candidate,
        conformance: Conformance,
    ) -> Option<String> {
        let program = self.program;
        if !std::ptr::eq(program.rules(own.symbol.file), program.rules(base.symbol.file)) {
            return None;
        }
        let mine = self.evaluator.declared_value(own.symbol).substitute(&own.bindings);
        let theirs = self.evaluator.declared_value(base.symbol).substitute(&base.bindings);
        let my_text = self.details(own.symbol).and_then(|details| details.returns.as_deref());
        let their_text = self.details(base.symbol).and_then(|details| details.returns.as_deref());
        let are_described = self.details(own.symbol).is_some() && self.details(base.symbol).is_some();
        let gives_nothing = |member: &Candidate, text: Option<&str>| {
            matches!(text, Some("void" | "()"))
                || (text.is_none() && program.declaration(member.symbol).value == UNKNOWN)
        };
        let is_something = |value: &Value| {
            matches!(value, Value::Tuple(items) if !items.is_empty()) || self.sure_name(value).is_some()
        };
        let differs = match conformance {
            Conformance::Exact => {
                let lacks_result = (gives_nothing(own, my_text) && is_something(&theirs))
                    || (gives_nothing(base, their_text) && is_something(&mine));
                (are_described && lacks_result)
                    || self.are_other_types(&mine, &theirs, MAX_DEPTH)
                    || differ_in_pointers(my_text, their_text)
            }
            Conformance::Overload => match (my_text, their_text) {
                (Some("Nothing" | "Nothing?" | "Never"), _) => false,
                (Some(my), Some(their)) if (my == "void") != (their == "void") => true,
                (Some(_), Some(_)) => self.cannot_be_narrower(&mine, &theirs),
                _ => false,
            },
            Conformance::Substitute => {
                are_other_scalars(their_text, my_text) || self.is_other_class((&theirs, their_text), (&mine, my_text))
            }
            Conformance::Prefix => are_other_scalars(their_text, my_text),
        };
        if differs { Some("its result has another type".to_owned()) } else { None }
    }

    /// Whether an override that gives `mine` surely does not give a `theirs`.
    fn cannot_be_narrower(&mut self, mine: &Value, theirs: &Value) -> bool {
        if self.sure_name(mine).is_none() || self.sure_name(theirs).is_none() {
            return false;
        }
        if self.evaluator.is_primitive(mine) || self.evaluator.is_primitive(theirs) {
            return self.sure_name(mine) != self.sure_name(theirs) && !self.is_root(theirs);
        }
        // The library does not list every base of its classes.
        let is_known_in_full = self.own_class(mine).is_some() || self.own_class(theirs).is_some();
        let is_text = |value: &Value| self.sure_name(value) == Some(NameHash::of("String"));
        (is_known_in_full || is_text(theirs)) && self.evaluator.fit(mine, theirs).is_none()
    }

    /// Whether `given` cannot be passed for `taken`, where one of them is a class of the repository. Each comes with
    /// the text of its type, since a value does not show all the alternatives of a union.
    fn is_other_class(&mut self, taken: (&Value, Option<&str>), given: (&Value, Option<&str>)) -> bool {
        let names_its_class = |(value, text): (&Value, Option<&str>)| {
            let (Some(class), Some(text)) = (value.class(), text) else { return false };
            text.split('[').next() == Some(self.program.name_text(class)) && !text.contains('|')
        };
        if !names_its_class(taken) || !names_its_class(given) {
            return false;
        }
        let is_keyed = [taken.0, given.0].map(|value| self.evaluator.keyed(value.clone()).is_known());
        match (self.own_class(taken.0), self.own_class(given.0)) {
            (Some(wanted), _) if self.details(wanted).is_none_or(|details| details.has(Mark::Structural)) => false,
            (Some(_), None) => true,
            (Some(wanted), Some(class)) => {
                is_keyed != [true, true]
                    && !self.own_lineage(class).contains(&wanted)
                    && !self.may_get_unseen_code(class, wanted)
            }
            (None, Some(class)) => {
                let is_scalar = SCALARS.iter().any(|(name, _)| taken.1 == Some(name));
                is_scalar && self.own_lineage(class).len() == self.evaluator.lineage(class).len()
            }
            (None, None) => false,
        }
    }

    fn is_root(&self, value: &Value) -> bool {
        self.sure_name(value) == Some(NameHash::of(self.program.rules(self.file).root_type))
    }

    /// The name of a value's type, unless that may be an alias from outside.
    fn sure_name(&self, value: &Value) -> Option<NameHash> {
        if let Value::Foreign(outsider) = value {
            let may_be_alias = outsider.origin.is_some() && !self.program.rules(self.file).overloads;
            if may_be_alias || *value == FOREIGN || outsider.is_unresolved() {
                return None;
            }
        }
        let name = self.evaluator.type_name(value)?;
        let same = SAME_TYPES.iter().find(|(alias, _)| NameHash::of(alias) == name);
        Some(same.map_or(name, |(_, original)| NameHash::of(original)))
    }

    fn are_other_types(&self, left: &Value, right: &Value, depth: usize) -> bool {
        let differ_pairwise = |left: &[Value], right: &[Value]| {
            depth > 0 && left.iter().zip(right).any(|(left, right)| self.are_other_types(left, right, depth - 1))
        };
        match (left, right) {
            (Value::Tuple(left), Value::Tuple(right)) => left.len() != right.len() || differ_pairwise(left, right),
            (Value::Tuple(_), other) | (other, Value::Tuple(_)) => {
                self.program.rules(self.file).structural_interfaces && self.sure_name(other).is_some()
            }
            (Value::Object(left), Value::Object(right)) if left.class == right.class => {
                differ_pairwise(&left.args, &right.args)
            }
            _ => match (self.sure_name(left), self.sure_name(right)) {
                (Some(left), Some(right)) => left != right,
                _ => false,
            },
        }
    }
}

/// Built-in names that stand for one type.
const SAME_TYPES: [(&str, &str); 3] = [("byte", "uint8"), ("rune", "int32"), ("dynamic", "Object")];

/// The built-in types that are no others, each with those that can be passed for it.
const SCALARS: [(&str, &[&str]); 10] = [
    ("string", &[]),
    ("number", &[]),
    ("boolean", &[]),
    ("bigint", &[]),
    ("str", &[]),
    ("bytes", &[]),
    ("bool", &[]),
    ("int", &["bool"]),
    ("float", &["int", "bool"]),
    ("None", &[]),
];

/// Whether `given` cannot be passed for `taken`, where both are built-in types or promises of them.
fn are_other_scalars(taken: Option<&str>, given: Option<&str>) -> bool {
    let (Some(taken), Some(given)) = (taken, given) else { return false };
    let scalar = |text: &str| SCALARS.iter().find(|(name, _)| *name == text);
    let promised = |text| str::strip_prefix(text, "Promise<")?.strip_suffix('>');
    match (scalar(taken), scalar(given)) {
        (Some((_, narrower)), Some(_)) => taken != given && !narrower.contains(&given),
        (Some(_), None) => given == "void" || promised(given).is_some(),
        (None, Some(_)) => promised(taken).is_some(),
        (None, None) if given == "void" => promised(taken).is_some(),
        (None, None) => are_other_scalars(promised(taken), promised(given)),
    }
}

/// Whether two types are written alike but for a `&`, `&mut` or `*` in front, which values do not show.
fn differ_in_pointers(left: Option<&str>, right: Option<&str>) -> bool {
    let (Some(left), Some(right)) = (left, right) else { return false };
    let target = |text| str::trim_start_matches(text, ['&', '*']).trim_start_matches("mut ");
    left != right && target(left) == target(right)
}

/// Whether a function with the parameters `own` takes every number of arguments that one with `base` does.
fn can_take_as_many(own: &[Parameter], base: &[Parameter], conformance: Conformance) -> bool {
    let gathers = |params: &[Parameter]| params.iter().any(|param| param.kind == ParamKind::Variadic);
    let by_position = |params: &[Parameter]| params.iter().filter(|param| param.by_position).count();
    let is_required = |param: &&Parameter| matches!(param.kind, ParamKind::Positional | ParamKind::KeywordOnly);
    let needs_more = !gathers(base) && own.iter().filter(is_required).count() > base.len();
    match conformance {
        Conformance::Overload | Conformance::Exact => own.len() == base.len(),
        Conformance::Prefix => !needs_more,
        Conformance::Substitute => {
            let takes_any = |params: &[Parameter]| params.iter().any(|param| param.kind == ParamKind::KeywordVariadic);
            let takes_fewer =
                !gathers(own) && !takes_any(own) && !gathers(base) && by_position(own) < by_position(base);
            !(takes_fewer || (needs_more && !takes_any(base)))
        }
    }
}
