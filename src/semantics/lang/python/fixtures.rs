//! pytest passes each test the fixtures that its parameters name.

use super::modules::CONFTEST;
use super::{Reader, last_name};
use crate::base::kinds::EdgeKind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{Expr, ExprId, Space, UNKNOWN};

/// How many `conftest.py` files above a test are searched.
const CONFTEST_LEVELS: usize = 3;

/// Whether pytest fills this parameter of the function that `outer` defines.
pub fn is_injected(outer: Node, name: &str) -> bool {
    let function = outer.field("definition").unwrap_or(outer);
    let decorators = || outer.children().filter(|child| child.kind() == "decorator");
    let is_parametrized = |decorator: Node| {
        let names = decorator.descendants().find(|part| part.kind() == "argument_list").and_then(Node::first);
        last_name(decorator) == "parametrize"
            && names.is_some_and(|names| {
                names.text().split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
            })
    };
    (function.text_of("name").starts_with("test") || decorators().any(|decorator| last_name(decorator) == "fixture"))
        && !decorators().any(|decorator| is_parametrized(decorator) || last_name(decorator) == "patch")
}

impl Reader<'_> {
    /// The value of the fixture that `param` names. It is a reference, since pytest makes the call.
    pub fn fixture(&mut self, param: Node, function: &str) -> ExprId {
        let name = param.text();
        // A fixture that names itself means the one that it overrides.
        let mut places = vec![if name == function { UNKNOWN } else { self.out.lookup(name, Space::ANY) }];
        for level in 0..CONFTEST_LEVELS {
            let conftest = self.out.import(&format!("{CONFTEST}{level}"));
            places.push(self.out.member(conftest, name, Space::ANY));
        }
        let fixture = self.out.add(Expr::FirstFunction(places.into()));
        self.out.refer(EdgeKind::Reference, fixture, param);
        self.out.call(fixture, Vec::new())
    }
}
