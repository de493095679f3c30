//! Reads what the body of a Python function shows to its callers: whether it yields, and what it returns or passes on.
//!
//! Invariant: it goes by lines, and claims nothing about a statement that takes several.

use super::values::Literal;
use super::{decorator_name, has_decorator};
use crate::base::error::Result;
use crate::semantics::lang::compat::arguments::{Parameter, Passed};
use crate::semantics::lang::compat::{Codebase, Declared, type_header, type_parser};

/// A declaration together with its text, which is empty in an index without sources.
pub struct Code<'c> {
    pub declared: &'c Declared,
    pub codebase: &'c dyn Codebase,
    text: String,
}

impl<'c> Code<'c> {
    pub fn of(declared: &'c Declared, codebase: &'c dyn Codebase) -> Result<Self> {
        Ok(Self { declared, codebase, text: type_header::source_of(declared, codebase)?.unwrap_or_default() })
    }

    /// The lines after the header that are neither comments nor a part of a docstring.
    fn statements(&self) -> impl Iterator<Item = &str> {
        let outside_docstrings = self.text.split("\"\"\"").step_by(2).flat_map(str::lines).map(str::trim);
        let code = outside_docstrings.map(|line| line.split(" #").next().unwrap_or(line).trim_end());
        code.skip_while(|line| !line.ends_with(':')).skip(1).filter(|line| !line.starts_with('#'))
    }

    /// Whether the body may put this value in place of a `None`.
    pub fn has_value(&self, value: &Literal) -> bool {
        let value = value.text.trim_matches('"');
        self.statements().any(|line| line.contains(value))
    }

    /// Whether the body hands the arguments on, or takes them apart.
    pub fn passes_on(&self, many: &Parameter) -> bool {
        let written = if many.passed == Passed::Rest { format!("*{}", many.name) } else { many.name.clone() };
        self.text.is_empty() || self.statements().any(|line| line.contains(&written))
    }

    pub fn is_async(&self) -> bool {
        self.declared.api.is_async(&self.declared.signature)
    }

    pub fn yields(&self) -> bool {
        self.statements().any(|line| line == "yield" || line.starts_with("yield ") || line.contains("= yield"))
    }

    fn has_inner_function(&self) -> bool {
        self.statements().any(|line| line.starts_with("def ") || line.starts_with("async def "))
    }

    /// What each `return` gives, or nothing if some of them may belong to another function.
    fn results(&self) -> Vec<&str> {
        if self.has_inner_function() || self.yields() {
            return Vec::new();
        }
        self.statements().filter_map(|line| line.strip_prefix("return ")).collect()
    }

    /// The length of the tuple that every `return` writes out.
    pub fn result_count(&self) -> Option<usize> {
        let mut counts = self.results().into_iter().map(tuple_length);
        let first = counts.next()?;
        if counts.all(|count| count == first) { first } else { None }
    }

    /// Whether every `return` writes out a list.
    pub fn gives_list(&self) -> bool {
        let results = self.results();
        !results.is_empty() && results.iter().all(|result| result.starts_with('[') && result.ends_with(']'))
    }

    pub fn is_generator(&self) -> bool {
        self.yields() && !self.has_inner_function() && self.declared.decorators.is_empty()
    }

    pub fn is_entered(&self) -> bool {
        has_decorator(self.declared, "contextmanager") || has_decorator(self.declared, "asynccontextmanager")
    }

    /// Whether callers await the result, where that can be told.
    pub fn is_awaited(&self) -> Option<bool> {
        let result = self.declared.returns.as_deref().unwrap_or_default();
        if self.is_async() {
            return if self.yields() && self.has_inner_function() { None } else { Some(!self.yields()) };
        }
        let is_wrapped = self.declared.decorators.iter().any(|text| decorator_name(text).contains("coroutine"));
        if is_wrapped || ["Awaitable", "Coroutine", "Future", "Task"].iter().any(|name| result.contains(name)) {
            return None;
        }
        Some(false)
    }
}

/// The number of items in `a, b` or `(a, b)`.
fn tuple_length(expression: &str) -> Option<usize> {
    // Types have no operators, so their tokens would take some of these for brackets or comments.
    let is_unclear = ["<", ">", "*", "//", "lambda", " for ", " if "].iter().any(|mark| expression.contains(mark));
    if is_unclear || expression.ends_with([',', '\\']) {
        return None;
    }
    let tokens = type_parser::tokens(expression);
    let count_of = |marks: [&str; 3]| tokens.iter().filter(|token| marks.contains(token)).count();
    if count_of(["(", "[", "{"]) != count_of([")", "]", "}"]) {
        return None;
    }
    let items = match tokens.as_slice() {
        ["(", inside @ .., ")"] if type_parser::position_outside_brackets(inside, &[]) == inside.len() => inside,
        all => all,
    };
    let count = type_parser::split(items, &[","]).len();
    if count > 1 { Some(count) } else { None }
}
