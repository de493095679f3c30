//! Links the parameters of tests to pytest's fixtures. pytest passes each test the fixtures that its parameters name.
//!
//! Invariant: the nearest fixture of a name wins. The test's own file comes first, and then each `conftest.py` above.

use super::definitions::{decorators, has_decorator};
use super::modules::CONFTEST;
use super::{Reader, last_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};

/// How many `conftest.py` files above a test are searched.
const CONFTEST_LEVELS: usize = 3;

/// Whether pytest fills the parameter `name` with a fixture. `outer` is the function with its decorators.
pub fn is_injected(outer: Node, name: &str) -> bool {
    let function = outer.field("definition").unwrap_or(outer);
    let is_called_by_pytest = function.text_of("name").starts_with("test") || has_decorator(outer, &["fixture"]);
    if !is_called_by_pytest {
        return false;
    }
    // `@patch` passes its mocks by position, so any parameter could be one of them.
    !has_decorator(outer, &["patch"]) && !decorators(outer).any(|decorator| parametrizes(decorator, name))
}

/// Whether `decorator` supplies the parameter `name`, as `@pytest.mark.parametrize("a, b", …)` does for `a` and `b`.
fn parametrizes(decorator: Node, name: &str) -> bool {
    if last_name(decorator) != "parametrize" {
        return false;
    }
    let arguments = decorator.descendants().find(|part| part.kind() == "argument_list");
    let Some(names) = arguments.and_then(Node::first) else { return false };
    let mut words = names.text().split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.any(|word| word == name)
}

impl Reader<'_> {
    /// Returns the value of the fixture called `name`. The use is a reference, since pytest makes the call.
    pub fn fixture(&mut self, name: &str, node: Node, function_name: &str) -> ExprId {
        // A fixture that names itself means the one that it overrides.
        let in_this_file = if name == function_name { UNKNOWN } else { self.out.lookup(name, Space::ANY) };
        let mut candidates = vec![in_this_file];
        for level in 0..CONFTEST_LEVELS {
            let conftest = self.out.import(&format!("{CONFTEST}{level}"));
            candidates.push(self.out.member(conftest, name, Space::ANY));
        }
        let fixture = self.out.add(Expr::FirstFunction(candidates.into()));
        self.out.refer(EdgeKind::Reference, fixture, node);
        // A plugin's module can give the fixture too.
        self.out.mention(name, node);
        self.out.call(fixture, Vec::new())
    }
}
