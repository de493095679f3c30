//! Turns one file's references into edges, and adds the edges that its declarations imply.
//!
//! Invariant: no edge leads into a library, or to a symbol that has no row. A use that gets no
//! credible edge, and may yet mean a symbol of the repository, is recorded as a doubt.

mod callbacks;
mod calls;
mod implied;
mod queries;
mod unsure;
mod uses;

use super::arguments::Arguments;
use super::evaluate::Evaluator;
use super::findings::{Edge, Ends, Finding, merge_findings};
use super::program::{FileId, GlobalSymbol, Program};
use super::rules::Rules;
use super::unlinked::Unlinked;
use crate::base::kinds::{EdgeKind, Evidence, Kind};
use crate::semantics::facts::{Expr, ExprId, Facts, Reference};

/// More rival definitions than this say nothing, and get no edges.
const MAX_RIVALS: usize = 8;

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
        // A function that passes itself on, as in `setTimeout(tick)`, recurses too.
        let passes_itself = kind == EdgeKind::Reference && matches!(declaration.kind, Kind::Function | Kind::Method);
        let names_itself = (kind == EdgeKind::Type || passes_itself) && !self.rules.is_basic;
        if is_loop && kind != EdgeKind::Call && !names_itself {
            return;
        }
        let ends = Ends { src, dst_file: target.file, dst: declaration.key };
        self.findings.push(Finding { ends, kind, evidence, line: site.line });
    }

    fn link_reference(&mut self, reference: &Reference) {
        let site = Site { from: self.file.symbol(reference.from), line: Some(reference.line) };
        if let Expr::Template { pattern, .. } = *self.facts.expr(reference.expr) {
            let pattern = self.facts.names.text(pattern);
            for template in self.program.templates.files.find(self.program.path(self.file), pattern) {
                if template != self.file {
                    self.add(site, template.top_level(), EdgeKind::Call, Evidence::Import);
                }
            }
        } else if reference.kind == EdgeKind::Callback {
            self.link_passed(site, reference.expr);
        } else if let Expr::Invoked(member) = *self.facts.expr(reference.expr) {
            let kind = if self.evaluator.is_invoked(self.file, member) { EdgeKind::Call } else { reference.kind };
            self.link_reference(&Reference { kind, expr: member, ..*reference });
        } else if reference.kind != EdgeKind::Call {
            self.link_use(site, reference.expr, reference.kind);
        } else if let Expr::Listeners(source) = *self.facts.expr(reference.expr) {
            for listener in self.evaluator.listeners(source) {
                self.add(site, listener, EdgeKind::Call, Evidence::Receiver);
            }
        } else if let Expr::Call { callee, args } = self.facts.expr(reference.expr) {
            self.link_call(site, *callee, self.evaluator.arguments(self.file, args));
        } else {
            // The reference names only the callee, so any arguments are possible.
            self.link_call(site, reference.expr, Arguments { file: self.file, exprs: &[], open_ended: true });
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
}
