//! Links templates to the code that renders them, in any language.
//!
//! # How to add a kind of template
//!
//! 1. Make its files code. In `lang/embedded`, declare a `Language` with the rules of the language that it holds and
//!    `Syntax::Embedded(Host::Template(&FORMAT))`, and list it in `embedded::ALL`. Its extension may have two parts, as
//!    `blade.php` has. The `Format` translates a file to that language on the same lines. The language's reader and its
//!    frameworks' hooks then read it, and can ask `Collector::is_template`. A syntax that is no such language has a
//!    `Markup` in place of the `Format`, with a reader of its own.
//! 2. Say who renders it. A hook calls `Collector::render` with a `Render`, in a view or in another template:
//!
//!    ```text
//!    let variables = vec![("cart".to_owned(), host.value(argument))];
//!    host.out().render(Render { variables, ..Render::of("views/carts/show.*") }, call.node.line());
//!    ```
//!
//!    That is a `call` edge to the template's top level. Where a convention names the template after its renderer,
//!    the hook spells the pattern from the names of the class and the method. An include or a layout sets `passes_on`.
//! 3. Say what else it sees. `Collector::give` takes a `Render` too and makes no edge. With the pattern `*` it serves
//!    every template of the language, as helpers and filters do.
//!
//! # Patterns
//!
//! | Pattern | Finds |
//! |---|---|
//! | `views/carts/show.html.erb` | a template whose path ends with these whole parts |
//! | `views/carts/show.*` | the same with any ending, and so each of its formats |
//! | `./_row.*`, `../cart.html` | a template at that place from the renderer's own folder |
//! | `./{stem}.cshtml` | `{stem}` is the name of the renderer's own file, up to its first dot |
//! | `Views/Cart/Row.*\|Views/Shared/Row.*` | the first of the alternatives that finds anything |
//!
//! If several folders have a match, the one nearest to the renderer wins, and then the least deep. A tie finds nothing.
//!
//! # What a bare name means
//!
//! A name that a template does not bind is looked for in each render of it: among the variables, then among the members
//! of the scopes, and then, if the render passes on, in the renders of the renderer. The value is the union of all that
//! is found. Next comes what every template is given, and last the language's own rules. So `@cart` or `$cart` works
//! if the reader looks it up under the name that the variable or the member has.
//!
//! A name in angle brackets, such as `<|money>` for a filter, is one that no program can spell. Any file can look it up,
//! and if several files give it to all, the nearest is meant.
//!
//! A template raises no doubts here. All its words are in `template_names`, and are candidates where they have no edge.
//!
//! Invariant: renders are part of a file's interface, and a lookup visits a bounded number of them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::Evaluator;
use super::members::merge_alternatives;
use super::names::SpelledName;
use super::program::{FileId, Unit};
use super::template_files::TemplateFiles;
use super::value::Value;
use crate::base::kinds::Evidence;
use crate::base::paths;
use crate::base::ranking::keep_best;
use crate::semantics::facts::{Expr, ExprId, Form, NameHash, Space, TOP_LEVEL, special};

/// A name is looked for in no more renders than this, nor in more of the scopes that every template has.
const MAX_RENDERS: usize = 512;

/// An expression of some file.
#[derive(Clone, Copy)]
struct Given {
    file: FileId,
    expr: ExprId,
}

/// The templates of a program, and what they are given.
#[derive(Default)]
pub(super) struct Templates<'a> {
    pub files: TemplateFiles<'a>,
    /// For each template, the calls that give it something.
    renders: FxHashMap<FileId, Vec<Given>>,
    common_variables: FxHashMap<NameHash, Vec<Given>>,
    common_scopes: Vec<Given>,
}

impl<'a> Templates<'a> {
    pub fn new(units: &'a [Unit<'a>]) -> Self {
        let mut templates = Self { files: TemplateFiles::new(units), ..Self::default() };
        for (file, unit) in (0..).map(FileId).zip(units) {
            for render in unit.facts.members_named(TOP_LEVEL, NameHash::of_const(special::RENDER)) {
                templates.add(units, Given { file, expr: render.value });
            }
        }
        templates
    }

    fn add(&mut self, units: &[Unit], render: Given) {
        let Unit { path, facts, .. } = units[render.file.index()];
        let Expr::Call { callee, args } = facts.expr(render.expr) else { return };
        let Expr::Template { pattern, .. } = *facts.expr(*callee) else { return };
        let pattern = facts.names.text(pattern);
        if pattern != special::WILDCARD {
            for template in self.files.find(path, pattern) {
                self.renders.entry(template).or_default().push(render);
            }
            return;
        }
        for &expr in args {
            let given = Given { file: render.file, expr };
            match *facts.expr(expr) {
                Expr::Keyword(name, _) => self.common_variables.entry(facts.names.hash(name)).or_default().push(given),
                _ => self.common_scopes.push(given),
            }
        }
    }
}

impl Evaluator<'_> {
    /// What `file` is given under a name, if it is a template and anything gives it that name.
    pub fn given_name(&mut self, file: FileId, name: SpelledName, space: Space) -> Option<Value> {
        let is_registered = name.text.starts_with('<');
        if !is_registered && !self.program.templates.files.has(file) {
            return None;
        }
        let mut found = self.given_by_renders(file, name.hash, space);
        if found.is_empty() && is_registered {
            return Some(
                self.auto_imported(file, name.text, space).unwrap_or_else(|| self.registered(file, name.hash)),
            );
        }
        if found.is_empty() {
            found = self.given_to_all(name.hash, space);
        }
        if found.len() > 1 { Some(merge_alternatives(found)) } else { found.pop() }
    }

    /// Whether a template that names this member without brackets calls it.
    pub fn is_invoked(&mut self, file: FileId, member: ExprId) -> bool {
        let Some(symbol) = self.resolve(file, member, Space::ANY).first_definition() else { return false };
        self.program.kind(symbol).is_callable() && self.program.form(symbol) != Form::Property
    }

    /// The definition that is registered under a name in angle brackets, and lies nearest to `user`.
    fn registered(&mut self, user: FileId, name: NameHash) -> Value {
        let program = self.program;
        let Some(givers) = program.templates.common_variables.get(&name) else { return Value::Unknown };
        let mut nearest = givers[..givers.len().min(MAX_RENDERS)].to_vec();
        nearest.retain(|given| program.family_of[given.file.index()] == program.family_of[user.index()]);
        // A test's stand-in is not what the product's templates get.
        let nearness = |given: &Given| {
            let path = program.path(given.file);
            (given.file == user || !paths::is_test(path), paths::shared_depth(path, program.path(user)))
        };
        keep_best(&mut nearest, nearness);
        let mut found = Vec::new();
        for Given { file, expr } in nearest {
            if let Expr::Keyword(_, value) = *program.facts(file).expr(expr) {
                found.push(self.resolve(file, value, Space::ANY));
            }
        }
        let merged = merge_alternatives(found);
        match merged {
            Value::Named(rivals, _) if rivals.len() > 1 => Value::Named(rivals, Evidence::Ambiguous),
            Value::Named(only, _) => Value::Named(only, Evidence::Import),
            _ => merged,
        }
    }

    /// The instance of the template that a pattern finds, if that template is a class.
    pub fn component(&mut self, renderer: FileId, pattern: &str) -> Value {
        let program = self.program;
        let [template] = program.templates.files.find(program.path(renderer), pattern)[..] else {
            return Value::Unknown;
        };
        let instances = program.facts(template).members_named(TOP_LEVEL, NameHash::of_const(special::COMPONENT));
        instances.first().map_or(Value::Unknown, |instance| self.value(template, instance.value))
    }

    fn given_by_renders(&mut self, template: FileId, name: NameHash, space: Space) -> Vec<Value> {
        let program = self.program;
        let mut found = Vec::new();
        let mut pending = vec![template];
        let mut visited = FxHashSet::from_iter([template]);
        let mut allowance = MAX_RENDERS;
        while let Some(template) = pending.pop() {
            for render in program.templates.renders.get(&template).into_iter().flatten().take(allowance) {
                allowance -= 1;
                let facts = program.facts(render.file);
                let Expr::Call { args, .. } = facts.expr(render.expr) else { continue };
                if let Some(value) = self.given_among(render.file, args, name, space) {
                    found.push(value);
                } else if args.last().is_some_and(|&last| *facts.expr(last) == Expr::Spread)
                    && visited.insert(render.file)
                {
                    pending.push(render.file);
                }
            }
        }
        found
    }

    fn given_to_all(&mut self, name: NameHash, space: Space) -> Vec<Value> {
        let templates = &self.program.templates;
        let givers = templates.common_variables.get(&name).unwrap_or(&templates.common_scopes);
        let mut found = Vec::new();
        for given in givers.iter().take(MAX_RENDERS) {
            found.extend(self.given_among(given.file, &[given.expr], name, space));
        }
        found
    }

    /// Variables follow the scopes in the list and hide their members, so the search starts at its end.
    fn given_among(&mut self, file: FileId, given: &[ExprId], name: NameHash, space: Space) -> Option<Value> {
        // The evaluator knows the rules of one language only.
        if self.program.family_of[file.index()] != self.program.family_of[self.home.index()] {
            return None;
        }
        let facts = self.program.facts(file);
        for &expr in given.iter().rev() {
            match *facts.expr(expr) {
                Expr::Keyword(label, value) if facts.names.hash(label) == name => return Some(self.value(file, value)),
                Expr::Keyword(..) | Expr::Spread => {}
                _ => {
                    let scope = self.value(file, expr);
                    if let Some(member) = self.implicit_member(&scope, name, space) {
                        return Some(member);
                    }
                }
            }
        }
        None
    }
}
