//! Turns a node that matches the pattern of a symbol into that symbol, and reads the code inside it.
//!
//! Invariant: a function is one symbol, even if its clauses, or its head and its body, are separate sibling nodes. The
//! reader takes those siblings with the first, and resumes after them.

use super::docs;
use super::names::ANY_NAME;
use super::path::is_code;
use super::patterns::{Flag, Match, Meaning, Part};
use super::reader::Reader;
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::base::text;
use crate::semantics::extract::{Claim, Declaration, Members, Node, Open, ScopeId, fragment};
use crate::semantics::facts::{Form, Reach, Space, UNKNOWN, special};

const MAX_SIGNATURE_CHARS: usize = 600;

/// The forms of a symbol's name. The examples are for `function M:Add` with two parameters.
struct Naming {
    /// The name as it is written, `M:Add`, by which further clauses are recognized.
    written: String,
    /// The name with its owner, `M.Add`.
    qualified: String,
    /// The offset in `qualified` of the dot after the owner, if there is an owner.
    owner_end: Option<usize>,
    /// `/2` if the number of parameters is a part of the name, and otherwise empty.
    arity_suffix: String,
    /// The name that uses look for, which is `m.add/2` if the language ignores case.
    bound_as: String,
}

impl Naming {
    fn owner(&self) -> &str {
        &self.qualified[..self.owner_end.unwrap_or(0)]
    }

    fn name(&self) -> &str {
        &self.qualified[self.owner_end.map_or(0, |dot| dot + 1)..]
    }
}

/// Where the pieces of a declaration are in the syntax tree.
struct Anatomy<'t> {
    /// The matching node with whatever wraps it.
    outer: Node<'t>,
    docstring: Option<Node<'t>>,
    /// The node at which the signature ends.
    body: Option<Node<'t>>,
    /// Everything in the declaration that comes after `body`. Many grammars have no node for a whole body.
    after_body: Vec<Node<'t>>,
}

impl<'t> Anatomy<'t> {
    fn of(found: &Match<'_, 't>) -> Self {
        let node = found.node;
        let body = found.first(Part::Body).or(node.field("body"));
        let body = body.filter(|body| body.start() >= found.names[0].end() && body.end() <= node.end());
        let body_and_ancestors = std::iter::successors(body, |inner| inner.parent()).take_while(|&inner| inner != node);
        Self {
            outer: found.first(Part::Outer).unwrap_or(node),
            docstring: found.first(Part::Doc),
            body,
            after_body: body_and_ancestors.flat_map(Node::following).collect(),
        }
    }
}

/// A sibling node in which a symbol goes on.
enum Continuation<'p, 't> {
    /// A body that the grammar puts beside its head.
    Body(Node<'t>),
    /// A further clause of a function, which has parameters of its own.
    Clause(Match<'p, 't>),
}

impl<'t> Continuation<'_, 't> {
    fn node(&self) -> Node<'t> {
        match self {
            Self::Body(node) => *node,
            Self::Clause(clause) => clause.node,
        }
    }
}

impl<'r> Reader<'r> {
    pub fn symbol(&mut self, kind: Kind, found: &Match) {
        let Some(naming) = self.naming(kind, found) else { return self.visit_children(found.node) };
        let continuations = self.continuations(kind, found, &naming);
        // A variable is a symbol only in a module or a class, and only where it is first assigned.
        let is_plain_assignment =
            kind.is_variable() && (self.out.namespace().is_none() || self.out.bound_here(&naming.bound_as).is_some());
        let is_lone_header = found.has(Flag::Header) && continuations.is_empty();
        if is_plain_assignment || is_lone_header || naming.name().is_empty() {
            self.bind_locals(&found.names);
            self.visit_children(found.node);
            return;
        }

        let has_owner = self.is_in_class_body() || !naming.owner().is_empty();
        let kind = if kind == Kind::Function && has_owner { Kind::Method } else { kind };
        let visibility = if found.first(Part::Private).is_some() { Visibility::Private } else { Visibility::Public };
        self.bind_symbol(kind, visibility, found, &naming);

        let anatomy = Anatomy::of(found);
        let outer_scope = self.out.scope();
        let open = self.open_symbol(kind, visibility, found, &naming, &anatomy);
        self.describe(found);

        let outer_context = self.context.clone();
        self.context.name_start = Some(found.name_start());
        self.enter_symbol(kind, &naming, outer_scope);
        self.read_contents(found, &continuations);
        self.context = outer_context;
        self.close_symbol(open, &anatomy, &continuations);
    }

    /// Gives nothing if the matching node has no usable name.
    fn naming(&self, kind: Kind, found: &Match) -> Option<Naming> {
        let written = text::collapse(&self.spelling(found)?);
        if written.is_empty() || written.ends_with(':') {
            return None;
        }
        let is_dotted = found.has(Flag::Dotted);
        let qualified = if is_dotted || kind == Kind::Module { self.with_dots(&written) } else { written.clone() };
        let owner_end = if is_dotted { qualified.rfind('.') } else { None };
        let arity_suffix = found.arity_suffix();
        let bound_as = self.fold_case(&qualified) + &arity_suffix;
        Some(Naming { written, qualified, owner_end, arity_suffix, bound_as })
    }

    /// Finds the siblings after the matching node that belong to the same symbol.
    fn continuations<'t>(&self, kind: Kind, found: &Match<'_, 't>, naming: &Naming) -> Vec<Continuation<'r, 't>> {
        let mut continuations = Vec::new();
        if let Some(body) = found.first(Part::Rest) {
            continuations.push(Continuation::Body(body));
        }
        if !self.patterns.has_clauses || !kind.is_callable() {
            return continuations;
        }
        for sibling in found.node.following().filter(is_code) {
            let Some(next) = self.patterns.matching(sibling) else { break };
            match next.pattern.meaning {
                Meaning::Skip => {}
                Meaning::Symbol(_) if self.is_clause_of(&next, naming) => {
                    continuations.push(Continuation::Clause(next))
                }
                _ => break,
            }
        }
        continuations
    }

    fn is_clause_of(&self, candidate: &Match, function: &Naming) -> bool {
        self.spelling(candidate).is_some_and(|name| name == function.written)
            && candidate.arity_suffix() == function.arity_suffix
    }

    fn is_in_class_body(&self) -> bool {
        self.context.class.is_some() && self.out.namespace() == self.context.class
    }

    /// Binds the names of the symbol that opens next. No code refers to a test, and a module is found through its file.
    fn bind_symbol(&mut self, kind: Kind, visibility: Visibility, found: &Match, naming: &Naming) {
        let space = match kind {
            Kind::Module | Kind::Test => return,
            Kind::Constant | Kind::Variable => Space::VALUE,
            Kind::Type => Space::TYPE,
            _ if kind.is_callable() => Space::CALL,
            _ => ANY_NAME,
        };
        let symbol = self.out.next_symbol();
        let bound_as = if kind == Kind::Constructor { special::CONSTRUCTOR } else { &naming.bound_as };
        if found.has(Flag::Outside) {
            let exported_name = self.fold_case(naming.name());
            if self.out.in_module() {
                self.out.define_symbol(&exported_name, space, symbol, Reach::Outside);
            }
            // The file's own code cannot use the exported name, so it needs another, such as `M.f`.
            if exported_name == bound_as {
                return;
            }
        }
        let is_private_to_file = visibility == Visibility::Private && !self.is_in_class_body();
        let reach = if is_private_to_file { Reach::Inside } else { Reach::Both };
        self.out.define_symbol(bound_as, space, symbol, reach);
    }

    fn open_symbol<'t>(
        &mut self,
        kind: Kind,
        visibility: Visibility,
        found: &Match<'_, 't>,
        naming: &Naming,
        anatomy: &Anatomy<'t>,
    ) -> Open<'t> {
        let doc = match anatomy.docstring {
            Some(docstring) => docs::from_docstring(docstring, naming.name()),
            None => docs::from_comments(found, anatomy.outer),
        };
        // Opening a symbol hashes its interface, which leaves out claimed nodes. The rest of the body is claimed only
        // for that moment, because the body's hash has to cover it.
        claim_all(&anatomy.after_body, Claim::Doc);
        claim_all(anatomy.docstring.as_slice(), Claim::Doc);
        let open = self.out.open(Declaration {
            name: naming.name(),
            owner: naming.owner(),
            suffix: naming.arity_suffix.clone(),
            form: if found.has(Flag::Partial) { Form::Partial } else { Form::Plain },
            visibility,
            outer: anatomy.outer,
            body: anatomy.body,
            doc,
            ..Declaration::new(kind, found.node).named(found.names[0])
        });
        claim_all(&anatomy.after_body, Claim::None);
        if let Some(docstring) = anatomy.docstring {
            // The docstring may be one of the nodes that were just released.
            docstring.claim(Claim::Doc);
            self.leave_out_of_signature(docstring, found.node, anatomy.body);
        }
        open.for_node(anatomy.outer)
    }

    /// Rewrites the signature if the docstring lies before the body, as in `(defn add "Adds two." [a b] …)`.
    fn leave_out_of_signature(&mut self, docstring: Node, declaration: Node, body: Option<Node>) {
        let signature_end = body.map_or(declaration.end(), Node::start);
        if docstring.start() < declaration.start() || docstring.end() > signature_end {
            return;
        }
        let before = declaration.source_between(declaration.start(), docstring.start());
        let after = declaration.source_between(docstring.end(), signature_end);
        self.out.definition().signature = text::clip(text::collapse(&[before, after].concat()), MAX_SIGNATURE_CHARS);
    }

    /// Gives the open symbol its fields, its return type and its bases.
    fn describe(&mut self, found: &Match) {
        for field in found.all(Part::Fields) {
            self.out.field(&fragment(field), None);
        }
        self.out.yields(UNKNOWN, found.first(Part::Returns));
        for base in found.all(Part::Bases) {
            let class = self.resolve(None, &fragment(base), Space::TYPE);
            self.out.refer(EdgeKind::Extends, class, base);
            let instance = self.out.instance(class);
            self.out.base(instance);
        }
    }

    /// Sets the scope and the context for the code inside the open symbol.
    fn enter_symbol(&mut self, kind: Kind, naming: &Naming, outer_scope: ScopeId) {
        if kind.is_class_like() {
            self.context.class = Some(self.out.current());
            self.out.enter_members(if self.patterns.hides_members { Members::Hidden } else { Members::Seen });
        } else if kind == Kind::Module {
            // What a module defines is found through its file, so it is bound in the scope around the module.
            self.out.leave(outer_scope);
        } else if !naming.owner().is_empty() {
            self.context.owner = self.fold_case(naming.owner());
        }
    }

    /// Reads the code of the open symbol. If it has several clauses, each gets a scope for its own parameters.
    fn read_contents(&mut self, found: &Match, continuations: &[Continuation]) {
        let symbol_scope = self.out.scope();
        if !continuations.is_empty() {
            self.out.enter();
        }
        self.bind_locals(&found.all(Part::Params));
        self.visit_children(found.node);
        for continuation in continuations {
            if let Continuation::Clause(clause) = continuation {
                self.out.leave(symbol_scope);
                self.out.enter();
                self.context.name_start = Some(clause.name_start());
                self.bind_locals(&clause.all(Part::Params));
            }
            self.visit_children(continuation.node());
        }
    }

    fn close_symbol<'t>(&mut self, open: Open<'t>, anatomy: &Anatomy<'t>, continuations: &[Continuation<'_, 't>]) {
        for &piece in anatomy.body.iter().chain(&anatomy.after_body) {
            self.out.add_to_body(piece);
        }
        let last_sibling = continuations.last().map(Continuation::node);
        self.out.close_after(open, last_sibling);
        if let Some(last_sibling) = last_sibling {
            self.resume_at = last_sibling.end();
        }
    }
}

fn claim_all(nodes: &[Node], claim: Claim) {
    for node in nodes {
        node.claim(claim);
    }
}
