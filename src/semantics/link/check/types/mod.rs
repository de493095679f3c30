//! Checks that each value has a type that its use allows, and that results are counted and awaited rightly.
//!
//! | Job | File |
//! |---|---|
//! | Each use of a value (start here) | this one, `arguments` |
//! | What a type is, and how its text is read | `model`, `written` |
//! | The type of a term | `terms`, `calls`, `operators` |
//! | What the language's own functions, loops and patterns take | `standard` |
//! | Whether one type fits another, and has a member | `fit`, `members` |
//!
//! Invariant: only a misfit is ever proved. What is unknown, generic or cut short by a limit is taken to fit.

mod arguments;
mod calls;
mod fit;
mod members;
mod model;
mod operators;
mod standard;
mod terms;
mod written;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Checker, Complaint};
use crate::base::kinds::Kind;
use crate::base::rules::UseRule;
use crate::semantics::facts::{Annotations, Form, Operand, Sort, Term, TermId, TypeRules, TypedUse, Typing, Usage};
use crate::semantics::link::evaluate::Evaluator;
use crate::semantics::link::program::{FileId, GlobalSymbol, Program};
use model::Type;

/// How deeply steps may nest, and how many one use may take.
const MAX_DEPTH: usize = 100;
const MAX_STEPS: usize = 5_000;

/// The symbols whose declarations a type rests on.
type Trail = Rc<[GlobalSymbol]>;

/// Why one use is wrong.
struct Fault {
    rule: UseRule,
    reason: String,
    /// The line, if it is not that of the use.
    line: Option<u32>,
}

impl Fault {
    fn new(rule: UseRule, reason: String) -> Self {
        Self { rule, reason, line: None }
    }

    /// A fault of a value that is of no use as it is, which for a future means that it is not awaited.
    fn of_value(value: &Type, reason: String) -> Self {
        Self::new(if value.is(Sort::Future) { UseRule::MissingAwait } else { UseRule::WrongType }, reason)
    }
}

/// Works out types on behalf of one file.
struct Types<'e, 'p> {
    program: &'p Program<'p>,
    evaluator: &'e mut Evaluator<'p>,
    file: FileId,
    typing: &'p Typing,
    rules: &'static TypeRules,
    checks_null: bool,
    /// The symbols whose declarations were consulted for the use at hand.
    trail: Vec<GlobalSymbol>,
    /// The type of each term so far, with its part of the trail.
    known: FxHashMap<(FileId, TermId), (Type, Trail)>,
    depth: usize,
    steps: usize,
}

impl Checker<'_> {
    pub(super) fn check_types(&mut self) {
        let (program, file) = (self.program, self.file);
        let Some(typing) = &program.facts(file).checks.typing else { return };
        let mut types = Types {
            program,
            evaluator: &mut self.evaluator,
            file,
            typing,
            rules: typing.rules,
            checks_null: (typing.rules.checks_null)(&program.surroundings.project_files_of(program.rules(file))),
            trail: Vec::new(),
            known: FxHashMap::default(),
            depth: 0,
            steps: 0,
        };
        for used in &typing.uses {
            types.evaluator.renew_allowance();
            types.steps = 0;
            types.trail.clear();
            let Some(Fault { rule, reason, line }) = types.check(used) else { continue };
            if typing.rules.is_never_checked && rule != UseRule::MissingAwait {
                continue;
            }
            self.complaints.push(Complaint {
                within: program.id(file.symbol(used.from)),
                line: line.unwrap_or(used.value.line),
                rule,
                reason,
                rests_on: types.trail.iter().map(|&symbol| program.id(symbol)).collect(),
                lacks: Vec::new(),
                subject: types.trail.first().map_or("", |&symbol| program.name_text(symbol)).to_owned(),
                is_certain: !used.is_untyped || rule == UseRule::MissingAwait,
            });
        }
    }
}

impl<'p> Types<'_, 'p> {
    /// Runs one step of a recursion, or gives `None` if a limit is reached.
    fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.steps += 1;
        if self.depth >= MAX_DEPTH || self.steps > MAX_STEPS {
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    /// What a symbol's declaration says of its types, if its file was read for that and is in the same language.
    fn annotations(&self, symbol: GlobalSymbol) -> Option<&'p Annotations> {
        if !std::ptr::eq(self.program.rules(symbol.file), self.program.rules(self.file)) {
            return None;
        }
        let annotations = self.program.facts(symbol.file).checks.typing.as_ref()?.symbols.get(symbol.index.index())?;
        if annotations.is_opaque { None } else { Some(annotations) }
    }

    fn shown(&self, of: &Type) -> String {
        of.shown(self.program, self.rules)
    }

    fn check(&mut self, used: &'p TypedUse) -> Option<Fault> {
        let value = &used.value;
        match used.usage {
            Usage::GivenTo(place) => {
                let given = self.type_of(self.file, value.term);
                let wanted = self.place_type(place)?;
                if self.rules.counts_results && given.is_unknown() {
                    return self.check_count(value, result_count(&wanted), false);
                }
                self.check_given(value, &given, &wanted, "")
            }
            Usage::Evaluated => match self.typing.term(value.term) {
                Term::Member { owner, name, meaning } => self.check_member(*owner, name, *meaning),
                Term::Call { callee, name, meaning, args } => self
                    .check_arguments(*callee, *meaning, args)
                    .or_else(|| self.check_standard_call(name, *meaning, args)),
                &Term::Binary(operator, left, right) => self.check_binary(value, operator, left, right),
                &Term::Unary(operator, operand) => self.check_unary(value, operator, operand),
                _ => None,
            },
            Usage::MatchedAs(wanted) => self.check_matched(value, wanted),
            Usage::Condition => self.check_condition(value),
            Usage::Unpacked { count, may_leave_rest } => self.check_count(value, count, may_leave_rest),
            Usage::Written => self.check_write(used),
            Usage::CalledWithoutWaiting => self.check_waiting(value),
        }
    }

    /// Holds a value against the type of its place. `taker` says who needs that type, as in ` by total`.
    fn check_given(&mut self, value: &Operand, given: &Type, wanted: &Type, taker: &str) -> Option<Fault> {
        let (count, wanted_count) = (result_count(given), result_count(wanted));
        let has_other_count = self.rules.counts_results && !given.is_unknown() && count != wanted_count;
        if !has_other_count && !self.misfits(given, wanted) {
            return None;
        }
        let code = &value.code;
        if has_other_count {
            return Some(wrong_count(code, count, wanted_count));
        }
        // A literal is quoted already, and whether the place takes null matters only to a value that can be null.
        let shown = match given {
            Type::Literal(sort, _) => self.shown(&Type::any_of(*sort)),
            _ => self.shown(given),
        };
        let present: Vec<Type> = wanted.options().iter().filter(|option| **option != Type::Null).cloned().collect();
        let needed = if present.is_empty() { Type::Null } else { Type::union(&present) };
        let reason = format!("`{code}` is {shown}, where {} is needed{taker}", self.shown(&needed));
        Some(if wanted.is(Sort::Future) {
            Fault::new(UseRule::WrongType, reason)
        } else {
            Fault::of_value(given, reason)
        })
    }

    fn check_condition(&mut self, value: &Operand) -> Option<Fault> {
        let given = self.type_of(self.file, value.term);
        if self.rules.counts_results && result_count(&given) != 1 {
            return Some(wrong_count(&value.code, result_count(&given), 1));
        }
        let is_wrong = if self.rules.conditions_are_bool {
            let truth = Type::builtin(Sort::Bool, self.rules.first_name(Sort::Bool), Vec::new());
            !given.is(Sort::Bool) && self.misfits(&given, &truth)
        } else {
            // A variable may hold a future or nothing, whatever its type says.
            let is_call = matches!(self.typing.term(value.term), Term::Call { .. });
            is_call && (given.is(Sort::Future) || (given == Type::Void && self.rules.is_structural))
        };
        if !is_wrong {
            return None;
        }
        Some(Fault::of_value(&given, format!("`{}` is {}, and is used as a condition", value.code, self.shown(&given))))
    }

    fn check_count(&mut self, value: &Operand, wanted: usize, may_leave_rest: bool) -> Option<Fault> {
        let code = &value.code;
        if self.rules.counts_results {
            // Only a call has a fixed number. `value, ok := table[key]` may take one more.
            let Term::Call { callee, meaning, .. } = *self.typing.term(value.term) else { return None };
            let count = result_count(&self.declared_result(self.file, callee, meaning)?);
            return if count == wanted { None } else { Some(wrong_count(code, count, wanted)) };
        }
        let given = self.type_of(self.file, value.term);
        let count = match &given {
            Type::Void if wanted > 1 || self.rules.joins_anything_to_text => 0,
            _ if wanted <= 1 && !may_leave_rest => return None,
            Type::Tuple(items) if may_leave_rest && items.len() > wanted => return None,
            Type::Tuple(items) => items.len(),
            _ if given.is(Sort::Future) => {
                let reason = format!("`{code}` takes {} apart without awaiting it", self.shown(&given));
                return Some(Fault::new(UseRule::MissingAwait, reason));
            }
            _ if given.is_number() || given.is(Sort::Bool) || given.is(Sort::Wrapper) || given == Type::Null => 1,
            Type::Class(_) | Type::Builtin { .. } if self.rules.is_exact => 1,
            _ => return None,
        };
        if count == wanted { None } else { Some(wrong_count(code, count, wanted)) }
    }

    fn check_write(&mut self, used: &TypedUse) -> Option<Fault> {
        let (owner, meaning) = match *self.typing.term(used.value.term) {
            Term::Name(meaning) => (None, meaning),
            Term::Member { owner, meaning, .. } => (Some(owner), meaning),
            _ => return None,
        };
        let symbol = self.only_symbol(self.file, meaning)?;
        let is_constant = self.program.kind(symbol) == Kind::Constant && self.rules.conditions_are_bool;
        // A type's own code may set such a field as it makes an instance.
        let is_in_parts = self.program.form(self.program.parent(symbol)) == Form::Partial;
        let is_own = symbol.file == self.file
            || is_in_parts
            || self.program.kind(self.file.symbol(used.from)) == Kind::Constructor;
        if is_own || !(is_constant || self.annotations(symbol)?.is_read_only) {
            return None;
        }
        // A mapped type can take `readonly` off.
        if self.rules.is_structural && !matches!(self.unnarrowed_type(self.file, owner?), Type::Class(_)) {
            return None;
        }
        self.trail = vec![symbol];
        Some(Fault::new(UseRule::WrongType, format!("`{}` is assigned, and can only be read", used.value.code)))
    }
}

fn result_count(result: &Type) -> usize {
    match result {
        Type::Void => 0,
        Type::Tuple(items) => items.len(),
        _ => 1,
    }
}

fn wrong_count(code: &str, given: usize, wanted: usize) -> Fault {
    let values = if wanted == 1 { "value" } else { "values" };
    Fault::new(UseRule::WrongResultCount, format!("at `{code}`, the code takes {wanted} {values} and gets {given}"))
}
