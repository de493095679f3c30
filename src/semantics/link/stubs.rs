//! Looks up what a framework's stub declares for a name from outside, such as `get_object_or_404`.
//!
//! Invariant: the name itself stays an outsider, so its uses are listed as uses of the dependency. The stub is asked
//! only for what comes of it: a result, an instance or a member. It is read the first time that it is asked.

use std::sync::OnceLock;

use super::calls::CALL_OPERATOR;
use super::evaluate::Evaluator;
use super::modules::SeenFrom;
use super::outside::Outsider;
use super::program::{FileId, GlobalSymbol};
use super::rules::Rules;
use super::value::Value;
use crate::semantics::facts::{Facts, NameHash, Space};
use crate::semantics::frameworks::{ClosedClasses, Framework, Stub};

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
                && let Some(found) = self.declared_in_stub(stub.file, outsider.name)
            {
                return Some(found);
            }
        }
        None
    }

    /// A stub can also export a declaration under another name, or as its default.
    fn declared_in_stub(&mut self, stub: FileId, name: NameHash) -> Option<Value> {
        let own = self.direct_member(stub.top_level(), name, Space::ANY, SeenFrom::Inside);
        own.or_else(|| self.direct_member(stub.top_level(), name, Space::ANY, SeenFrom::Outside))
    }

    /// Puts a stub's declaration in the place of an outsider that has one.
    pub fn or_stub(&mut self, value: Value) -> Value {
        match &value {
            Value::Outside(outsider) => self.stub_of(outsider).unwrap_or(value),
            _ => value,
        }
    }

    /// Like [`Self::contents`], but it looks through an outsider to what its stub holds, through a function to what it
    /// is offered as, and through an object of a stub to the methods that calling it runs.
    pub fn stubbed_contents(&mut self, found: Value) -> Value {
        let mut contents = self.contents(found);
        if let Value::Named(functions, _) = &contents
            && let Some(offered) = functions[0].offered_as()
        {
            contents = offered.clone();
        }
        if matches!(contents, Value::Outside(_)) {
            let declared = self.or_stub(contents);
            contents = self.contents(declared);
        }
        if contents.class().is_some_and(|class| self.is_of_stub(class))
            && let Some(methods @ Value::Named(..)) = self.instance_member(&contents, CALL_OPERATOR, Space::CALL)
        {
            return methods;
        }
        contents
    }

    /// Like [`Self::or_stub`], for what is given type arguments. Those of a callable object go to its methods.
    pub fn generic_of_stub(&mut self, generic: Value) -> Value {
        let generic = self.or_stub(generic);
        let is_variable = generic.first_definition().is_some_and(|symbol| self.program.kind(symbol).is_variable());
        if (is_variable || matches!(generic, Value::Object(_)))
            && let Value::Named(functions, evidence) = self.stubbed_contents(generic.clone())
            && self.is_of_stub(functions[0].symbol)
        {
            return Value::Named(functions, evidence);
        }
        generic
    }

    /// The type arguments whose members an object of a stub has too, as after `interface Ref<T> extends T`.
    pub fn wrapped_by_stub(&mut self, instance: &Value) -> Vec<Value> {
        let Value::Object(object) = instance else { return Vec::new() };
        if !self.is_of_stub(object.class) {
            return Vec::new();
        }
        let bindings = self.bindings_of(object);
        let lineage = self.lineage(object.class);
        let parameters = lineage.iter().filter(|ancestor| matches!(ancestor, Value::Param(_)));
        parameters.map(|parameter| parameter.substitute(&bindings)).collect()
    }

    /// Whether `ancestor`, which is one of `lineage`, is a class of a framework that surely has no such member.
    pub fn is_known_to_lack(&self, ancestor: &Value, lineage: &[Value], member: &str, space: Space) -> bool {
        let class = match ancestor {
            Value::Object(object) => self.program.name(object.class),
            Value::Foreign(base) => base.name,
            _ => return false,
        };
        let lacks_it = |closed: &ClosedClasses| {
            closed.names.split_whitespace().any(|name| NameHash::of(name) == class) && !closed.has(member, space)
        };
        let comes_from = |ancestor: &Value, framework: &Framework| match ancestor {
            Value::Object(object) => {
                self.program.stub(object.class.file).is_some_and(|stub| stub.framework.name == framework.name)
            }
            Value::Foreign(base) => base.origin.as_ref().is_some_and(|origin| framework.has_module(&origin.specifier)),
            _ => false,
        };
        // A namesake from another package, as `mptt.Model` would be, is not the framework's class.
        let is_imported = matches!(ancestor, Value::Foreign(base) if base.origin.is_some());
        let witnesses = if is_imported { std::slice::from_ref(ancestor) } else { lineage };
        self.family.rules.frameworks.all.iter().any(|framework| {
            framework.closed_classes.iter().any(lacks_it)
                && witnesses.iter().any(|witness| comes_from(witness, framework))
        })
    }

    pub fn is_of_stub(&self, symbol: GlobalSymbol) -> bool {
        self.program.stub(symbol.file).is_some()
    }
}
