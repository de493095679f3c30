//! Checks that the exceptions which a function declares are handled where it is called.
//!
//! Invariant: where the ancestors of an exception are not all known, a complaint is never certain.

use crate::base::rules::UseRule;
use crate::semantics::facts::{Demand, ExprId, Mark, NameHash, Space};
use crate::semantics::link::check::Checker;
use crate::semantics::link::program::{FileId, GlobalSymbol};
use crate::semantics::link::value::Value;

/// The standard exceptions are followed through no more bases than this.
const MAX_BASES: usize = 16;

/// An exception's class.
struct Exception {
    /// Its name, and then those of its ancestors.
    names: Vec<NameHash>,
    /// Whether those reach up to the class of all exceptions.
    is_known_in_full: bool,
    is_unchecked: bool,
    /// Its declaration, if the repository has that.
    class: Option<GlobalSymbol>,
}

impl Exception {
    fn is_a(&self, other: &Self) -> bool {
        self.names.contains(&other.names[0])
    }
}

impl<'p> Checker<'p> {
    /// It is `None` for a type parameter, and for anything else that has no known name.
    fn exception(&mut self, file: FileId, class: ExprId) -> Option<Exception> {
        let found = self.evaluator.resolve(file, class, Space::TYPE);
        let instance = self.evaluator.instance_of(found);
        let mut names = vec![self.evaluator.type_name(&instance)?];
        if let Some(class) = instance.class() {
            let mut heir = class;
            while names.len() < MAX_BASES
                && let Some(base) = self.evaluator.declared_bases(heir).first()
            {
                names.extend(self.evaluator.type_name(base));
                let Some(next) = self.own_class(base) else { break };
                heir = next;
            }
        }
        let standard = self.program.rules(self.file).exceptions;
        let mut is_known_in_full = false;
        let mut is_unchecked = false;
        for _ in 0..MAX_BASES {
            let last = *names.last()?;
            let Some(group) = standard.iter().find(|group| group.has(last)) else { break };
            is_unchecked |= !group.is_checked;
            if group.base.is_empty() {
                is_known_in_full = true;
                break;
            }
            names.push(NameHash::of(group.base));
        }
        Some(Exception { names, is_known_in_full, is_unchecked, class: self.own_class(&instance) })
    }

    /// The first exception that `function` declares, and that is checked and none of `handled`, as it is written.
    fn unhandled(&mut self, function: GlobalSymbol, handled: &[Exception]) -> Option<(Exception, &'p str)> {
        for (class, written) in &self.details(function)?.throws {
            if let Some(thrown) = self.exception(function.file, *class)
                && !thrown.is_unchecked
                && !handled.iter().any(|handler| thrown.is_a(handler) || self.may_take_any(handler, &thrown))
            {
                return Some((thrown, written));
            }
        }
        None
    }

    /// Whether an exception whose ancestors are not known may be one that the handler takes.
    fn may_take_any(&self, handler: &Exception, thrown: &Exception) -> bool {
        !thrown.is_known_in_full && handler.class.is_none()
    }

    pub(super) fn check_handled(
        &mut self,
        demand: &Demand,
        call: ExprId,
        handled: &[ExprId],
        is_certain: bool,
    ) -> Option<()> {
        let functions = self.functions_called(call)?;
        let function = functions.first()?.symbol;
        self.details(function)?.throws.first()?;
        let handled: Vec<Exception> =
            handled.iter().map(|&class| self.exception(self.file, class)).collect::<Option<_>>()?;
        for other in &functions[1..] {
            self.unhandled(other.symbol, &handled)?;
        }
        let (thrown, name) = self.unhandled(function, &handled)?;
        let reason = format!("{} throws {name}, which is neither caught nor declared", self.qualified(function));
        let mut rests_on = vec![function];
        rests_on.extend(thrown.class);
        self.complain(demand, UseRule::UnhandledException, reason, &rests_on).is_certain =
            is_certain && thrown.is_known_in_full;
        Some(())
    }

    /// Why `method` cannot override `base`, if it declares an exception that the other does not.
    pub(super) fn exception_misfit(&mut self, method: GlobalSymbol, base: GlobalSymbol) -> Option<String> {
        if !std::ptr::eq(self.program.rules(method.file), self.program.rules(base.file)) {
            return None;
        }
        let declared = self.details(base)?.throws.iter();
        let allowed: Vec<Exception> =
            declared.map(|(class, _)| self.exception(base.file, *class)).collect::<Option<_>>()?;
        let (thrown, name) = self.unhandled(method, &allowed)?;
        if thrown.is_known_in_full { Some(format!("only it throws {name}")) } else { None }
    }

    pub(super) fn check_caught(&mut self, demand: &Demand, caught: ExprId, calls: &[ExprId]) -> Option<()> {
        let caught = self.exception(self.file, caught)?;
        // The roots of the hierarchy take unchecked exceptions too, which any code can throw.
        if caught.is_unchecked || !caught.is_known_in_full || caught.names.len() <= 2 {
            return None;
        }
        let mut called = Vec::new();
        let mut is_certain = true;
        for &call in calls {
            self.evaluator.renew_allowance();
            let Some(functions) = self.functions_called(call) else {
                // Code from outside cannot declare an exception of the repository.
                let is_outside = matches!(self.evaluator.value(self.file, call), Value::Foreign(_));
                is_certain &= is_outside && caught.class.is_some();
                continue;
            };
            for function in functions.iter().map(|function| function.symbol) {
                let Some(details) = self.details(function) else {
                    is_certain &= self.program.is_library(function.file) && caught.class.is_some();
                    continue;
                };
                // Another language declares exceptions in its own way, as Kotlin does with `@Throws`.
                if !std::ptr::eq(self.program.rules(function.file), self.program.rules(self.file)) {
                    return None;
                }
                for (class, _) in &details.throws {
                    let thrown = self.exception(function.file, *class)?;
                    if thrown.is_a(&caught) || caught.is_a(&thrown) || !thrown.is_known_in_full {
                        return None;
                    }
                }
                called.push(function);
            }
        }
        let reason = "nothing in the try block throws the exception that is caught".to_owned();
        let complaint = self.complain(demand, UseRule::UnhandledException, reason, &called);
        complaint.subject = "catch".to_owned();
        complaint.is_certain = is_certain;
        Some(())
    }

    pub(super) fn check_cannot_fail(&mut self, demand: &Demand, call: ExprId) -> Option<()> {
        let functions = self.functions_called(call)?;
        let function = functions.first()?.symbol;
        if !functions.iter().all(|function| self.is_marked(function.symbol, Mark::Throws)) {
            return None;
        }
        let reason = format!("{} can throw, and the call is not marked with try", self.qualified(function));
        self.complain(demand, UseRule::UnhandledException, reason, &[function]);
        Some(())
    }
}
