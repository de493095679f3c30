//! Turns one file's references into edges.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::arguments::Arguments;
use super::evaluate::Evaluator;
use super::hierarchy::class_of;
use super::program::{FileId, Program, Sym};
use super::value::{Candidate, Value};
use crate::base::kinds::{EdgeKind, Evidence, Kind};
use crate::base::paths;
use crate::semantics::facts::{Expr, ExprId, Form, Name, NameHash, Reference, Space};

/// A call on a value of unknown type gets its namesakes as candidates, if there are this few.
const MAX_NAME_CANDIDATES: usize = 3;
/// More rival definitions than this say nothing, and the call counts as unresolved.
const MAX_RIVALS: usize = 8;

/// `src` and `dst` are the keys of the symbols, each in its own file's names.
pub struct Edge {
    pub src: Name,
    pub dst_file: FileId,
    pub dst: Name,
    pub kind: EdgeKind,
    pub evidence: Evidence,
    pub lines: SmallVec<[u32; 4]>,
}

pub struct FileLinks {
    pub edges: Vec<Edge>,
    /// By name, how many calls could be to a symbol of that name but are not shown to be.
    pub unresolved: BTreeMap<Name, u32>,
}

struct Linker<'p> {
    evaluator: Evaluator<'p>,
    /// Source, target file, target, kind, evidence and line.
    found: Vec<(Name, FileId, Name, EdgeKind, Evidence, Option<u32>)>,
    unresolved: BTreeMap<Name, u32>,
}

/// Where an edge starts.
#[derive(Clone, Copy)]
struct Site {
    from: Sym,
    line: Option<u32>,
}

pub fn link_file(program: &Program, file: FileId) -> FileLinks {
    let evaluator = Evaluator::new(program, file);
    let mut linker = Linker { evaluator, found: Vec::new(), unresolved: BTreeMap::new() };
    linker.evaluator.start_from_classes();
    for reference in &program.facts(file).references {
        linker.evaluator.fresh();
        linker.reference(reference);
    }
    for (sym, symbol) in program.symbols(file) {
        linker.evaluator.fresh();
        match symbol.kind {
            Kind::Method => linker.overrides(sym),
            Kind::Class | Kind::Type if linker.evaluator.family.rules.structural_interfaces => linker.interfaces(sym),
            _ => {}
        }
    }
    linker.finish()
}

impl<'p> Linker<'p> {
    fn add(&mut self, site: Site, to: Sym, kind: EdgeKind, evidence: Evidence) {
        let program = self.evaluator.program;
        let (src, target) = (program.symbol(site.from).key, program.symbol(to));
        let is_loop = to.file == site.from.file && target.key == src;
        if !program.is_library(to.file) && target.has_row() && (!is_loop || kind == EdgeKind::Call) {
            self.found.push((src, to.file, target.key, kind, evidence, site.line));
        }
    }

    fn reference(&mut self, reference: &Reference) {
        let (program, file) = (self.evaluator.program, self.evaluator.home);
        let mut site = Site { from: Sym { file, id: reference.from }, line: Some(reference.line) };
        let mut kind = reference.kind;
        if kind == EdgeKind::Call {
            return match program.facts(file).expr(reference.expr) {
                Expr::Call { callee, args } => self.call(site, *callee, self.evaluator.arguments(file, args)),
                _ => self.call(site, reference.expr, Arguments { file, exprs: &[], open_ended: true }),
            };
        }
        if program.symbol(site.from).form == Form::Extension {
            // An `impl` block speaks for its type, as far as an edge of this file can.
            match class_of(&self.evaluator.declared(site.from)).filter(|class| class.file == file) {
                Some(class) => site.from = class,
                None if kind == EdgeKind::Implements => kind = EdgeKind::Type,
                None => {}
            }
        }
        let space = match kind {
            EdgeKind::Import | EdgeKind::Reference => Space::ANY,
            _ => Space::TYPE,
        };
        match self.evaluator.resolve(file, reference.expr, space) {
            Value::Named(candidates, evidence) if candidates.len() <= MAX_RIVALS => {
                let differs = |other: &Candidate| program.plain_key(other.sym) != program.plain_key(candidates[0].sym);
                let rules = self.evaluator.family.rules;
                let are_overloads = rules.overloads && candidates.iter().any(differs)
                    || rules.namesakes_compete && candidates.len() > 1;
                let evidence = if are_overloads && kind != EdgeKind::Import { Evidence::Ambiguous } else { evidence };
                for &Candidate { sym, .. } in candidates.iter() {
                    // A module's name before a dot is only the way to one of its members.
                    if kind == EdgeKind::Import || program.symbol(sym).kind != Kind::Module {
                        self.add(site, sym, kind, evidence);
                    }
                }
            }
            Value::Package(package) if kind == EdgeKind::Import => {
                let files = self.evaluator.family.package_files.get(&NameHash::of(&package));
                for &imported in files.into_iter().flatten().filter(|&&f| !paths::is_test(program.path(f))) {
                    self.add(site, imported.top_level(), kind, Evidence::Import);
                }
            }
            _ => {}
        }
    }

    fn call(&mut self, site: Site, callee: ExprId, args: Arguments<'p>) {
        let program = self.evaluator.program;
        let named = match program.facts(args.file).expr(callee) {
            &Expr::Apply(generic, _) => generic,
            _ => callee,
        };
        let is_resolved = match self.evaluator.callee(callee, args) {
            Value::Named(candidates, evidence) => {
                let (chosen, choice) = self.evaluator.choose(&candidates, args);
                let evidence = evidence.min(choice);
                if chosen.len() <= MAX_RIVALS {
                    for &Candidate { sym, .. } in chosen {
                        self.call_symbol(site, sym, evidence, args);
                    }
                }
                evidence > Evidence::Ambiguous
            }
            Value::Class(instance) => {
                // A variable that holds a class may as well hold a subclass.
                let names_it = self.evaluator.family.rules.traits
                    || matches!(program.facts(args.file).expr(callee), Expr::Apply(..) | Expr::First(_));
                if let Some(class) = class_of(&instance).filter(|_| names_it) {
                    self.call_symbol(site, class, Evidence::Receiver, args);
                }
                true
            }
            Value::Unknown => self.guess_by_name(site, named).is_none(),
            _ => true,
        };
        if let (false, Expr::Member { name, .. } | Expr::Free { name, .. }) =
            (is_resolved, program.facts(args.file).expr(named))
        {
            *self.unresolved.entry(*name).or_default() += 1;
        }
    }

    fn call_symbol(&mut self, site: Site, sym: Sym, evidence: Evidence, args: Arguments<'p>) {
        let symbol = self.evaluator.program.symbol(sym);
        let kind = match symbol.kind {
            _ if symbol.form == Form::Property => EdgeKind::Reference,
            // A conversion, as in Go's `Duration(n)`.
            Kind::Type | Kind::Interface => EdgeKind::Type,
            _ => EdgeKind::Call,
        };
        self.add(site, sym, kind, evidence);
        if symbol.kind == Kind::Macro {
            for (function, how) in self.evaluator.called_by_macro(sym, args) {
                self.add(site, function, EdgeKind::Call, evidence.min(how));
            }
        } else if symbol.kind.is_class_like()
            && let Some(constructors) =
                self.evaluator.constructors(&Value::object(self.evaluator.program.whole(sym), Vec::new()))
        {
            let (chosen, choice) = self.evaluator.choose(&constructors, args);
            for constructor in chosen {
                self.add(site, constructor.sym, EdgeKind::Call, evidence.min(choice));
            }
        }
    }

    /// `None` if the repository has no method that the call could mean.
    fn guess_by_name(&mut self, site: Site, callee: ExprId) -> Option<()> {
        let (family, facts) = (self.evaluator.family, self.evaluator.program.facts(site.from.file));
        let &Expr::Member { base, name, .. } = facts.expr(callee) else { return None };
        let namesakes = family.methods_named.get(&facts.names.hash(name))?;
        let receiver = self.evaluator.value(site.from.file, base);
        if namesakes.len() <= MAX_NAME_CANDIDATES && matches!(receiver, Value::Unknown | Value::Null | Value::Param(_))
        {
            namesakes.iter().for_each(|&method| self.add(site, method, EdgeKind::Call, Evidence::Name));
        }
        Some(())
    }

    fn overrides(&mut self, method: Sym) {
        let (program, site) = (self.evaluator.program, Site { from: method, line: None });
        let owner = program.parent(method);
        for declaration in self.evaluator.overridden(method) {
            self.add(site, declaration, EdgeKind::Overrides, Evidence::Receiver);
        }
        if self.evaluator.family.rules.structural_interfaces
            && program.symbol(owner).form == Form::Extension
            && let Some(class) = class_of(&self.evaluator.declared(owner))
        {
            for declaration in self.evaluator.structurally_overridden(class, method) {
                self.add(site, declaration, EdgeKind::Overrides, Evidence::Structure);
            }
        }
    }

    fn interfaces(&mut self, class: Sym) {
        let program = self.evaluator.program;
        for &extension in program.extensions.get(&class).into_iter().flatten() {
            let facts = program.facts(extension.file);
            for member in facts.members_of(extension.id) {
                let &Expr::Symbol(id) = facts.expr(member.value) else { continue };
                for declaration in self.evaluator.structurally_overridden(class, Sym { id, ..extension }) {
                    let site = Site { from: class, line: None };
                    self.add(site, program.parent(declaration), EdgeKind::Implements, Evidence::Structure);
                }
            }
        }
    }

    /// One edge for each pair and kind, with the lines of its best evidence.
    fn finish(mut self) -> FileLinks {
        self.found.sort_unstable();
        let mut edges: Vec<Edge> = Vec::new();
        for group in self.found.chunk_by(|a, b| (a.0, a.1, a.2, a.3) == (b.0, b.1, b.2, b.3)) {
            let (src, dst_file, dst, kind, evidence, _) = group[group.len() - 1];
            let says_more =
                |last: &Edge| (last.src, last.dst_file, last.dst) == (src, dst_file, dst) && last.evidence >= evidence;
            if kind == EdgeKind::Reference && edges.last().is_some_and(says_more) {
                continue;
            }
            let is_credible = |other: Evidence| (other > Evidence::Ambiguous) == (evidence > Evidence::Ambiguous);
            let mut lines: SmallVec<_> =
                group.iter().filter(|site| is_credible(site.4)).filter_map(|site| site.5).collect();
            lines.sort_unstable();
            lines.dedup();
            edges.push(Edge { src, dst_file, dst, kind, evidence, lines });
        }
        edges.shrink_to_fit();
        FileLinks { edges, unresolved: self.unresolved }
    }
}
