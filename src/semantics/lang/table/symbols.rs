//! Turns a node that matches a pattern into a symbol.

use super::docs::{comment, from_string};
use super::patterns::{Meaning, Pattern};
use super::reader::{NAMED, Reader, arity};
use crate::base::kinds::{EdgeKind, Kind, Visibility};
use crate::base::text;
use crate::semantics::extract::{Claim, Declaration, Members, Node, Role, fragment};
use crate::semantics::facts::{Form, Reach, Space, UNKNOWN, special};

const SIGNATURE_CHARS: usize = 600;

/// A further clause of a function, or a body that the grammar puts beside its head.
type Part<'r, 't> = (Node<'t>, Option<(&'r Pattern, usize)>);

impl<'r> Reader<'r> {
    pub fn symbol(&mut self, kind: Kind, pattern: &'r Pattern, node: Node, names: &[Node]) {
        let spelled = self.spelling(pattern, names).map(|name| text::collapse(&name));
        let Some(spelled) = spelled.filter(|name| !name.is_empty() && !name.ends_with(':')) else {
            return self.visit_children(node);
        };
        let is_dotted = pattern.has("dotted");
        let whole = if is_dotted || kind == Kind::Module { self.segments(&spelled).join(".") } else { spelled.clone() };
        let (owner, name) = whole.rsplit_once('.').filter(|_| is_dotted).unwrap_or(("", &whole));
        let suffix = arity(pattern, node);
        let key = self.key(&whole) + &suffix;
        let more = self.further_parts(kind, pattern, node, (&spelled, &suffix));
        let is_repeated = kind.is_variable() && (self.out.namespace().is_none() || self.out.bound_here(&key).is_some());
        if is_repeated || name.is_empty() || pattern.has("header") && more.is_empty() {
            self.bind_locals(names);
            return self.visit_children(node);
        }

        let is_member = self.class.is_some() && self.out.namespace() == self.class;
        let kind = if kind == Kind::Function && (is_member || !owner.is_empty()) { Kind::Method } else { kind };
        let is_private = pattern.path("private").first(node).is_some();
        self.bind(kind, pattern, (&key, name), is_private && !is_member);

        let outer = pattern.path("outer").first(node).unwrap_or(node);
        let docstring = pattern.path("doc").first(node);
        let doc = docstring.map_or_else(|| comment(pattern, outer), |string| from_string(string, name));
        let body = pattern.path("body").first(node).or(node.field("body"));
        let body = body.filter(|body| body.start() >= names[0].end() && body.end() <= node.end());
        let after_body = after(body, node);
        // Claimed for a moment, these stay out of the interface hash.
        after_body.iter().chain(&docstring).for_each(|part| part.claim(Claim::Doc));
        let scope_around = self.out.scope();
        let open = self.out.open(Declaration {
            name,
            owner,
            suffix,
            form: if pattern.has("partial") { Form::Partial } else { Form::Plain },
            visibility: if is_private { Visibility::Private } else { Visibility::Public },
            outer,
            body,
            doc,
            ..Declaration::new(kind, node).named(names[0])
        });
        after_body.iter().for_each(|part| part.claim(Claim::None));
        if let Some(docstring) = docstring {
            docstring.claim(Claim::Doc);
            self.leave_out_of_signature(docstring, node, body);
        }
        self.describe(pattern, node);

        let around = (self.class, self.owner.clone(), self.defined_at.replace(names[0].start()));
        if kind.is_class_like() {
            self.class = Some(open.id);
            self.out.enter_members(if self.patterns.hides_members { Members::Hidden } else { Members::Seen });
        } else if kind == Kind::Module {
            // What a module defines is found through its file.
            self.out.leave(scope_around);
        } else if !owner.is_empty() {
            self.owner = self.key(owner);
        }
        self.contents(pattern, node, &more);
        (self.class, self.owner, self.defined_at) = around;
        body.into_iter().chain(after_body).for_each(|part| self.out.add_to_body(part));
        let last = more.last().map(|(last, _)| *last);
        self.out.close_after(open.for_node(outer), last);
        self.resume_at = last.map_or(self.resume_at, Node::end);
    }

    fn bind(&mut self, kind: Kind, pattern: &Pattern, (key, name): (&str, &str), stays_inside: bool) {
        let space = match kind {
            Kind::Module | Kind::Test => return,
            Kind::Constant | Kind::Variable => Space::VALUE,
            Kind::Type => Space::TYPE,
            _ if kind.is_callable() => Space::CALL,
            _ => NAMED,
        };
        let key = if kind == Kind::Constructor { special::CONSTRUCTOR } else { key };
        let (id, name) = (self.out.next_symbol(), self.key(name));
        if pattern.has("outside") && self.out.in_module() {
            self.out.define_symbol(&name, space, id, Reach::Outside);
        }
        if !pattern.has("outside") || name != key {
            self.out.define_symbol(key, space, id, if stays_inside { Reach::Inside } else { Reach::Both });
        }
    }

    fn leave_out_of_signature(&mut self, docstring: Node, node: Node, body: Option<Node>) {
        let end = body.map_or(node.end(), Node::start);
        if node.start() <= docstring.start() && docstring.end() <= end {
            let parts =
                [node.source_between(node.start(), docstring.start()), node.source_between(docstring.end(), end)];
            self.out.definition().signature = text::clip(text::collapse(&parts.concat()), SIGNATURE_CHARS);
        }
    }

    fn describe(&mut self, pattern: &Pattern, node: Node) {
        pattern.path("fields").find(node).into_iter().for_each(|field| self.out.field(&fragment(field), None));
        self.out.yields(UNKNOWN, pattern.path("returns").first(node));
        for base in pattern.path("bases").find(node) {
            let class = self.resolve(None, &fragment(base), Space::TYPE);
            self.out.refer(EdgeKind::Extends, class, base);
            let instance = self.out.instance(class);
            self.out.base(instance);
        }
    }

    fn contents(&mut self, pattern: &Pattern, node: Node, more: &[Part]) {
        let mut scope = (!more.is_empty()).then(|| self.out.enter());
        self.bind_locals(&pattern.path("params").find(node));
        self.visit_children(node);
        for &(part, clause) in more {
            if let Some((pattern, name_start)) = clause {
                scope.inspect(|&outer| self.out.leave(outer));
                scope = Some(self.out.enter());
                self.defined_at = Some(name_start);
                self.bind_locals(&pattern.path("params").find(part));
            }
            self.visit_children(part);
        }
    }

    fn further_parts<'t>(&self, kind: Kind, pattern: &Pattern, node: Node<'t>, own: (&str, &str)) -> Vec<Part<'r, 't>> {
        let mut parts = Vec::from_iter(pattern.path("rest").first(node).map(|rest| (rest, None)));
        if self.patterns.has_clauses && kind.is_callable() {
            for next in node.following().filter(|next| !next.kind().is_empty() && next.role() != Role::Comment) {
                let Some((other, names)) = self.patterns.matching(next) else { break };
                let is_same = || self.spelling(other, &names).as_deref() == Some(own.0) && arity(other, next) == own.1;
                match other.meaning {
                    Meaning::Skip => {}
                    Meaning::Symbol(_) if is_same() => parts.push((next, Some((other, names[0].start())))),
                    _ => break,
                }
            }
        }
        parts
    }
}

/// Everything in `declaration` that comes after `body`. Many grammars have no node for a whole body.
fn after<'t>(body: Option<Node<'t>>, declaration: Node<'t>) -> Vec<Node<'t>> {
    std::iter::successors(body, |node| node.parent())
        .take_while(|node| *node != declaration)
        .flat_map(Node::following)
        .collect()
}
