//! Turns one file's references into edges, and adds the edges that its declarations imply.
//!
//! Invariant: no edge leads into a library, or to a symbol that has no row. A use that gets no
//! credible edge, and may yet mean a symbol of the repository, is recorded as a doubt.

use super::arguments::Arguments;
use super::doubts::Doubted;
use super::evaluate::Evaluator;
use super::findings::{Edge, Ends, Finding, is_credible, merge_findings};
use super::fit::ARRAY;
use super::names::SpelledName;
use super::overloads::are_twins;
use super::program::{FileId, GlobalSymbol, Program};
use super::rules::Rules;
use super::unlinked::Unlinked;
use super::value::{Candidate, Value};
use crate::base::kinds::{Doubt, EdgeKind, Evidence, Kind, Visibility};
use crate::base::paths;
use crate::semantics::facts::{Expr, ExprId, Facts, Form, NameHash, Reference, Space};

/// A call on a value of unknown type gets its namesakes as candidates, if there are this few.
const MAX_NAME_CANDIDATES: usize = 3;
/// More rival definitions than this say nothing, and get no edges.
const MAX_RIVALS: usize = 8;
/// A call is followed through this many constants that wrap a function, which ends any cycle among them.
const MAX_WRAPPERS: usize = 4;

/// The result of linking one file.
pub struct FileLinks {
    pub edges: Vec<Edge>,
    pub unlinked: Unlinked,
}

/// Finds all edges that start in `file`.
pub fn link_file(program: &Program, file: FileId) -> FileLinks {
    let mut linker = Linker::new(program, file);
    linker.evaluator.prepare_lineages();
    for reference in &program.facts(file).references {
        linker.evaluator.renew_allowance();
        linker.link_reference(reference);
    }
    for (symbol, declaration) in program.symbols(file) {
        linker.evaluator.renew_allowance();
        match declaration.kind {
            Kind::Method => linker.link_overrides(symbol),
            Kind::Field if !linker.rules.textual_includes => linker.link_field_overrides(symbol),
            Kind::Class | Kind::Type if linker.rules.structural_interfaces => linker.link_interfaces(symbol),
            _ => {}
        }
    }
    FileLinks { edges: merge_findings(linker.findings), unlinked: linker.unlinked }
}

/// Where an edge starts.
#[derive(Clone, Copy)]
struct Site {
    from: GlobalSymbol,
    /// The line of the reference. An edge that a declaration implies has none.
    line: Option<u32>,
}

/// Gathers the findings of one file.
struct Linker<'p> {
    program: &'p Program<'p>,
    file: FileId,
    facts: &'p Facts,
    rules: &'static Rules,
    evaluator: Evaluator<'p>,
    findings: Vec<Finding>,
    unlinked: Unlinked,
}

impl<'p> Linker<'p> {
    fn new(program: &'p Program<'p>, file: FileId) -> Self {
        Self {
            program,
            file,
            facts: program.facts(file),
            rules: program.family(file).rules,
            evaluator: Evaluator::new(program, file),
            findings: Vec::new(),
            unlinked: Unlinked::default(),
        }
    }

    /// Records a reason for an edge, unless the target cannot have one.
    fn add(&mut self, site: Site, target: GlobalSymbol, kind: EdgeKind, evidence: Evidence) {
        let declaration = self.program.declaration(target);
        // A constructor without a row, such as C#'s primary one, has the key of its class.
        let has_key = declaration.has_row() || declaration.kind == Kind::Constructor;
        if self.program.is_library(target.file) || !has_key {
            return;
        }
        let src = self.program.declaration(site.from).key;
        // Recursion is worth an edge, and so is the name in `impl Cart`, which a rename has to find.
        let is_loop = target.file == site.from.file && declaration.key == src;
        if is_loop && kind != EdgeKind::Call && (kind != EdgeKind::Type || self.rules.is_basic) {
            return;
        }
        let ends = Ends { src, dst_file: target.file, dst: declaration.key };
        self.findings.push(Finding { ends, kind, evidence, line: site.line });
    }

    fn link_reference(&mut self, reference: &Reference) {
        let site = Site { from: self.file.symbol(reference.from), line: Some(reference.line) };
        if reference.kind != EdgeKind::Call {
            self.link_use(site, reference.expr, reference.kind);
        } else if let Expr::Call { callee, args } = self.facts.expr(reference.expr) {
            self.link_call(site, *callee, self.evaluator.arguments(self.file, args));
        } else {
            // The reference names only the callee, so any arguments are possible.
            self.link_call(site, reference.expr, Arguments { file: self.file, exprs: &[], open_ended: true });
        }
    }

    /// Links a reference that is not a call, such as an import, a base or an annotation.
    fn link_use(&mut self, mut site: Site, expr: ExprId, mut kind: EdgeKind) {
        if self.program.form(site.from) == Form::Extension {
            // An `impl` block speaks for its type, but an edge can only start in this file.
            match self.evaluator.declared_value(site.from).class() {
                Some(class) if class.file == self.file => site.from = class,
                _ if kind == EdgeKind::Implements => kind = EdgeKind::Type,
                _ => {}
            }
        }
        if kind == EdgeKind::Import
            && let Some(line) = site.line
        {
            self.unlinked.add_import(&mut self.evaluator, expr, line);
        }
        // One `use` brings in both a trait and the macro that derives it, and the lookup below finds only the macro.
        if kind == EdgeKind::Import
            && self.rules.traits
            && let Value::Named(types, evidence) = self.evaluator.resolve(self.file, expr, Space::TYPE)
        {
            self.add_uses(site, expr, &types, kind, evidence);
        }
        let space = if kind == EdgeKind::Import || kind.is_use_as_value() { Space::ANY } else { Space::TYPE };
        match self.evaluator.resolve(self.file, expr, space) {
            Value::Named(candidates, evidence) if candidates[0].is_accessor() && candidates.len() == 1 => {
                self.add_accessor_use(site, expr, &candidates[0], kind, evidence);
            }
            Value::Named(candidates, evidence) => {
                let candidates = self.evaluator.without_replaced(candidates);
                self.add_uses(site, expr, &candidates, kind, evidence);
            }
            Value::Package(package) if kind == EdgeKind::Import => self.add_package_import(site, &package),
            // This is a literal whose type has no name of its own there, as in `Self { total: 0 }`.
            Value::Class(instance) if kind == EdgeKind::Construct && self.rules.traits => {
                if let Some(class) = instance.class() {
                    self.add(site, class, kind, Evidence::Receiver);
                }
            }
            found => match self.value_of_key(site, expr, kind) {
                Some(Value::Named(values, evidence)) => {
                    self.add_uses(site, expr, &values, EdgeKind::Reference, evidence)
                }
                _ => self.add_unlinked(site, expr, kind, &found),
            },
        }
    }

    /// What `name` means in `T{name: 1}`, if `T` turns out to be a map or a list.
    fn value_of_key(&mut self, site: Site, key: ExprId, kind: EdgeKind) -> Option<Value> {
        if kind != EdgeKind::Construct || !self.rules.keys_can_be_values {
            return None;
        }
        let &Expr::Member { base, name, .. } = self.facts.expr(key) else { return None };
        let class = self.evaluator.value(self.file, base).class()?;
        let lineage = self.evaluator.lineage(class);
        if !lineage.iter().filter_map(Value::class).any(|ancestor| self.program.name(ancestor) == ARRAY) {
            return None;
        }
        Some(self.evaluator.free_name(site.from, SpelledName::new(&self.facts.names, name), Space::VALUE))
    }

    fn add_uses(&mut self, site: Site, expr: ExprId, candidates: &[Candidate], kind: EdgeKind, mut evidence: Evidence) {
        // An import means every overload. Another use means one, and has no arguments to choose by.
        let is_import = kind == EdgeKind::Import;
        if !is_import && self.are_rivals(candidates) {
            evidence = Evidence::Ambiguous;
        }
        if !is_credible(evidence) || candidates.len() > MAX_RIVALS {
            self.add_ambiguity(site, expr, kind, candidates);
        }
        if candidates.len() > MAX_RIVALS {
            return;
        }
        for &Candidate { symbol, .. } in candidates {
            if kind == EdgeKind::Construct && self.evaluator.is_only_parameter(expr, symbol) {
                continue;
            }
            if let Some(method) = self.evaluator.method_behind(symbol) {
                self.add(site, method, kind, evidence);
            }
            let target_kind = self.program.kind(symbol);
            if kind == EdgeKind::Reference && target_kind.is_field_or_variant() {
                self.add(site, symbol, EdgeKind::Read, evidence);
            } else if is_import || target_kind != Kind::Module {
                // A module's name before a dot is only the way to one of its members.
                self.add(site, symbol, kind, evidence);
            }
        }
    }

    /// Links a property that stands for a getter and a setter, or a method reference that stands for a field.
    fn add_accessor_use(&mut self, site: Site, expr: ExprId, accessor: &Candidate, kind: EdgeKind, evidence: Evidence) {
        let is_field = self.program.declaration(accessor.symbol).holds_value();
        match (kind, self.facts.expr(expr)) {
            (EdgeKind::Write, &Expr::Free { name, .. } | &Expr::Member { name, .. }) => {
                if let Some(setter) = self.evaluator.setter(accessor, self.facts.names.hash(name)) {
                    self.add(site, setter, EdgeKind::Call, evidence);
                }
            }
            (EdgeKind::Reference, _) if is_field => self.add(site, accessor.symbol, EdgeKind::Read, evidence),
            (EdgeKind::Reference, _) => self.add(site, accessor.symbol, EdgeKind::Call, evidence),
            _ => self.add(site, accessor.symbol, kind, evidence),
        }
    }

    /// Whether the reference just before a mention has accounted for the same name on the same line. A reader tries
    /// the exact meaning of `getattr(cart, "total")` first, and mentions the name in case that leads nowhere.
    fn is_accounted_for(&self, name: &str, line: u32) -> bool {
        let has_edge = self.findings.last().is_some_and(|last| {
            let key = self.program.facts(last.ends.dst_file).names.text(last.ends.dst);
            last.line == Some(line) && is_credible(last.evidence) && key.rsplit('.').next() == Some(name)
        });
        has_edge || self.unlinked.has_doubt(name, line)
    }

    /// Records a use that did not come out as a definition.
    fn add_unlinked(&mut self, site: Site, expr: ExprId, kind: EdgeKind, found: &Value) {
        let Some(line) = site.line else { return };
        let named = self.without_type_arguments(expr);
        if matches!(self.facts.expr(named), Expr::Free { .. } | Expr::Member { .. }) {
            self.unlinked.add_outside_use(found, line);
        }
        for doubted in self.evaluator.doubts_in_kin(named, kind, found) {
            self.unlinked.add_doubt(doubted, line, kind == EdgeKind::Call);
        }
        if let Some(doubted) = self.evaluator.doubt(named, kind, found)
            && !(doubted.why == Doubt::Reflection && self.is_accounted_for(&doubted.name, line))
        {
            self.unlinked.add_doubt(doubted, line, kind == EdgeKind::Call);
        }
    }

    /// Records a use that may mean any of `rivals`.
    fn add_ambiguity(&mut self, site: Site, expr: ExprId, kind: EdgeKind, rivals: &[Candidate]) {
        let is_ours = |rival: &&Candidate| !self.program.is_library(rival.symbol.file);
        let is_named =
            matches!(self.facts.expr(self.without_type_arguments(expr)), Expr::Free { .. } | Expr::Member { .. });
        if is_named
            && let Some(rival) = rivals.iter().find(is_ours)
            && let Some(line) = site.line
        {
            let doubted = Doubted { name: self.program.name_text(rival.symbol).to_owned(), why: Doubt::Ambiguous };
            self.unlinked.add_doubt(doubted, line, kind == EdgeKind::Call);
        }
    }

    /// Whether a use can mean only one of these definitions.
    fn are_rivals(&self, candidates: &[Candidate]) -> bool {
        if candidates.len() == 1 {
            return false;
        }
        self.rules.namesakes_compete || (self.rules.overloads && !are_twins(self.program, candidates))
    }

    /// Importing a package imports each of its files but the tests.
    fn add_package_import(&mut self, site: Site, package: &str) {
        let Some(files) = self.evaluator.family.package_files.get(&NameHash::of(package)) else { return };
        for &file in files {
            if !paths::is_test(self.program.path(file)) && self.evaluator.family.modules.builds_with(self.file, file) {
                self.add(site, file.top_level(), EdgeKind::Import, Evidence::Import);
            }
        }
    }

    fn link_call(&mut self, site: Site, callee: ExprId, args: Arguments<'p>) {
        let mut found = self.evaluator.callee(callee, args);
        if self.rules.invokes_values {
            found = self.pass_through_name(site, callee, found);
        }
        match found {
            Value::Named(fields, evidence) if fields[0].is_accessor() && fields.len() == 1 => {
                let kind = if args.exprs.is_empty() { EdgeKind::Read } else { EdgeKind::Write };
                self.add(site, fields[0].symbol, kind, evidence);
            }
            Value::Named(candidates, evidence) => {
                let choice = self.evaluator.choose(&candidates, args);
                let evidence = evidence.min(choice.evidence);
                let has_too_many = choice.candidates.len() > MAX_RIVALS;
                if has_too_many || !is_credible(evidence) {
                    self.add_ambiguity(site, callee, EdgeKind::Call, &candidates);
                }
                if !has_too_many {
                    for chosen in choice.candidates {
                        self.add_call(site, chosen.symbol, evidence, args);
                    }
                }
            }
            Value::Class(instance) => {
                // A variable that holds a class may as well hold a subclass, so the code must name it.
                let names_the_class =
                    self.rules.traits || matches!(self.facts.expr(callee), Expr::Apply(..) | Expr::First(_));
                // No variable of C# holds a class, so this is an alias, or the type that a bare `new()` makes.
                if (names_the_class || self.rules.ranks_conversions)
                    && let Some(class) = instance.class()
                {
                    self.add_call(site, class, Evidence::Receiver, args);
                }
            }
            found => {
                if found == Value::Unknown {
                    self.guess_by_name(site, callee);
                }
                // What looked like a type argument may be an index, as in Go's `handlers[Get](request)`.
                if let Expr::Apply(indexed, _) = *self.facts.expr(callee)
                    && let Value::Named(variables, evidence) = self.evaluator.resolve(self.file, indexed, Space::TERM)
                {
                    self.add_uses(site, indexed, &variables, EdgeKind::Reference, evidence);
                    return;
                }
                self.add_unlinked(site, callee, EdgeKind::Call, &found);
            }
        }
    }

    /// If a call names a variable whose type has `invoke`, or an alias of a class, adds the use of that name and gives
    /// what is run. Anything else is given back as it is.
    fn pass_through_name(&mut self, site: Site, callee: ExprId, found: Value) -> Value {
        let Value::Named(candidates, evidence) = &found else { return found };
        let declaration = self.program.declaration(candidates[0].symbol);
        let is_alias = declaration.kind == Kind::Type;
        if !is_alias && !declaration.holds_value() {
            return found;
        }
        let run = match self.evaluator.contents(found.clone()) {
            Value::Class(instance) if is_alias => instance.class().map(Value::named),
            value => self.evaluator.call_operator(&value),
        };
        let Some(run @ Value::Named(..)) = run else { return found };
        self.add_uses(site, callee, candidates, if is_alias { EdgeKind::Type } else { EdgeKind::Reference }, *evidence);
        run.at_most(*evidence)
    }

    /// Adds the edge to what a call names, and those to the functions that it runs in turn: the
    /// constructor of a class, or the arguments that a macro calls.
    fn add_call(&mut self, site: Site, target: GlobalSymbol, evidence: Evidence, args: Arguments<'p>) {
        let declaration = self.program.declaration(target);
        let kind = if declaration.kind == Kind::Field {
            // The field is read, and it is its value that is called.
            EdgeKind::Read
        } else if declaration.form == Form::Property {
            // The property is read, and it is its value that is called.
            EdgeKind::Reference
        } else if declaration.kind == Kind::Field && self.rules.textual_includes {
            // A field of C holds a pointer to whatever function runs.
            EdgeKind::Read
        } else if declaration.kind == Kind::Variant {
            EdgeKind::Construct
        } else if matches!(declaration.kind, Kind::Type | Kind::Interface) {
            // This is a conversion, as in Go's `Duration(n)`.
            EdgeKind::Type
        } else {
            EdgeKind::Call
        };
        self.add(site, target, kind, evidence);

        if declaration.kind == Kind::Macro {
            for function in self.evaluator.called_by_macro(target, args) {
                self.add(site, function.symbol, EdgeKind::Call, evidence.min(function.evidence));
            }
        } else if declaration.kind == Kind::Constant {
            let mut wrapper = target;
            for _ in 0..MAX_WRAPPERS {
                let Some(wrapped) = self.evaluator.wrapped_function(wrapper) else { break };
                self.add(site, wrapped, EdgeKind::Call, evidence);
                wrapper = wrapped;
            }
        } else if declaration.kind == Kind::Field && !self.rules.calls_read_fields {
            if let Some(method) = self.evaluator.method_behind(target) {
                let is_property = self.program.form(method) == Form::Property;
                self.add(site, method, if is_property { EdgeKind::Reference } else { EdgeKind::Call }, evidence);
            }
            // After `handler = Handler`, calling the field calls that class.
            if self.rules.assigns_fields
                && let Some(class) =
                    self.evaluator.resolve(target.file, declaration.value, Space::TERM).first_definition()
                && self.program.kind(class).is_class_like()
            {
                self.add_call(site, class, evidence, args);
            }
            // After `self.load = load_cart`, calling the field calls that function.
            if let Value::Named(functions, _) = self.evaluator.declared_value(target)
                && functions.len() <= MAX_RIVALS
            {
                let program = self.program;
                for function in functions.iter().filter(|function| program.kind(function.symbol).is_callable()) {
                    self.add(site, function.symbol, EdgeKind::Call, evidence);
                }
            }
        } else if declaration.kind == Kind::Type && self.rules.textual_includes {
            // Calling an alias of a class constructs the class.
            if let Some(class) = self.evaluator.declared_value(target).class() {
                self.add_call(site, class, evidence, args);
            }
        } else if declaration.kind.is_class_like()
            && let Some(constructors) = self.evaluator.constructors_of_class(target)
        {
            let choice = self.evaluator.choose(&constructors, args);
            for constructor in choice.candidates {
                self.add(site, constructor.symbol, EdgeKind::Call, evidence.min(choice.evidence));
            }
        }
    }

    /// Handles `value.total()` where the type of `value` is not known. If only a few methods have that
    /// name, each gets an edge that is a mere guess.
    fn guess_by_name(&mut self, site: Site, callee: ExprId) {
        let &Expr::Member { base, name, .. } = self.facts.expr(self.without_type_arguments(callee)) else { return };
        let Some(namesakes) = self.evaluator.family.methods_named.get(&self.facts.names.hash(name)) else { return };
        let receiver = self.evaluator.value(self.file, base);
        let may_be_any_type = matches!(receiver, Value::Unknown | Value::Null | Value::Param(_));
        if may_be_any_type && namesakes.len() <= MAX_NAME_CANDIDATES {
            for &method in namesakes {
                self.add(site, method, EdgeKind::Call, Evidence::Name);
            }
        }
    }

    /// Gives `load` for `load`, for `load<Cart>`, and for a variable that holds it.
    fn without_type_arguments(&self, expr: ExprId) -> ExprId {
        match *self.facts.expr(expr) {
            Expr::Apply(named, _) | Expr::Held(named) => named,
            // The last option is the name as it is written, and the first a local variable that has it too.
            Expr::FirstFunction(ref options) if self.rules.invokes_values => {
                options.last().map_or(expr, |&name| self.without_type_arguments(name))
            }
            _ => expr,
        }
    }

    /// Adds an edge from a field to the member of that name in each of its type's bases.
    fn link_field_overrides(&mut self, field: GlobalSymbol) {
        for member in self.evaluator.overridden_members(field) {
            // A private field of a base is another field than its namesake here.
            if let Some(overridden) = member.first_definition()
                && (self.rules.is_dynamic || self.program.declaration(overridden).visibility != Visibility::Private)
            {
                self.add(Site { from: field, line: None }, overridden, EdgeKind::Overrides, Evidence::Receiver);
            }
        }
    }

    /// Adds an edge from a method to each declaration that it overrides.
    fn link_overrides(&mut self, method: GlobalSymbol) {
        let site = Site { from: method, line: None };
        for overridden in self.evaluator.overridden(method) {
            self.add(site, overridden, EdgeKind::Overrides, Evidence::Receiver);
        }
        // The facts put a Go method inside an extension of its receiver's type.
        let owner = self.program.parent(method);
        if self.rules.structural_interfaces
            && self.program.form(owner) == Form::Extension
            && let Some(class) = self.evaluator.declared_value(owner).options()[0].class()
        {
            for overridden in self.evaluator.structurally_overridden(class, method) {
                self.add(site, overridden, EdgeKind::Overrides, Evidence::Structure);
            }
        }
    }

    /// Adds an edge from a type to each interface that it has all the methods of.
    fn link_interfaces(&mut self, class: GlobalSymbol) {
        let program = self.program;
        let site = Site { from: class, line: None };
        for &extension in program.extensions_of(class) {
            let facts = program.facts(extension.file);
            for member in facts.members_of(extension.index) {
                let &Expr::Symbol(method) = facts.expr(member.value) else { continue };
                for overridden in self.evaluator.structurally_overridden(class, extension.file.symbol(method)) {
                    self.add(site, program.parent(overridden), EdgeKind::Implements, Evidence::Structure);
                }
            }
        }
    }
}
