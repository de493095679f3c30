//! Looks up what a framework's stub declares for a name from outside, such as `get_object_or_404`.
//!
//! Invariant: the name itself stays an outsider, so its uses are listed as uses of the dependency. The stub is asked
//! only for what comes of it: a result, an instance or a member. It is read the first time that it is asked.

use std::sync::OnceLock;

use super::evaluate::Evaluator;
use super::modules::SeenFrom;
use super::outside::Outsider;
use super::program::{FileId, GlobalSymbol};
use super::rules::Rules;
use super::value::Value;
use crate::semantics::facts::{Facts, NameHash, Space};
use crate::semantics::frameworks::{Framework, Stub};

pub(super) struct StubFile {
    file: FileId,
    rules: &'static Rules,
    framework: &'static Framework,
    pub stub: &'static Stub,
    globals: Vec<NameHash>,
    facts: OnceLock<Facts>,
}

impl StubFile {
    pub fn new(file: FileId, rules: &'static Rules, framework: &'static Framework) -> Option<Self> {
        let stub = framework.stub.as_ref()?;
        let globals = stub.globals.split_whitespace().map(NameHash::of).collect();
        Some(Self { file, rules, framework, stub, globals, facts: OnceLock::new() })
    }

    pub fn facts(&self) -> &Facts {
        self.facts.get_or_init(|| (self.rules.read_stub)(self.stub.source))
    }

    fn may_declare(&self, outsider: &Outsider) -> bool {
        match &outsider.origin {
            Some(origin) if !origin.specifier.is_empty() => self.framework.has_module(&origin.specifier),
            Some(origin) if self.framework.has_module(&origin.path) => true,
            // A global can also be written as a member of the package around its use.
            _ => self.globals.contains(&outsider.name),
        }
    }
}

impl Evaluator<'_> {
    /// The declaration that a stub has for an outsider.
    pub fn stub_of(&mut self, outsider: &Outsider) -> Option<Value> {
        let program = self.program;
        let family = program.family_of[self.home.index()];
        for stub in &program.stubs {
            if program.family_of[stub.file.index()] == family
                && stub.may_declare(outsider)
                && let Some(found) =
                    self.direct_member(stub.file.top_level(), outsider.name, Space::ANY, SeenFrom::Inside)
            {
                return Some(found);
            }
        }
        None
    }

    /// Puts a stub's declaration in the place of an outsider that has one.
    pub fn or_stub(&mut self, value: Value) -> Value {
        match &value {
            Value::Outside(outsider) => self.stub_of(outsider).unwrap_or(value),
            _ => value,
        }
    }

    /// Like [`Self::contents`], but it looks through an outsider to what its stub holds.
    pub fn stubbed_contents(&mut self, found: Value) -> Value {
        let contents = self.contents(found);
        if !matches!(contents, Value::Outside(_)) {
            return contents;
        }
        let declared = self.or_stub(contents);
        self.contents(declared)
    }

    pub fn is_of_stub(&self, symbol: GlobalSymbol) -> bool {
        self.program.stub(symbol.file).is_some()
    }
}
