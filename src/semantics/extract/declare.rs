//! Opens and closes symbols. Opening one records its place, signature and interface hash; closing it hashes its body.
//!
//! Invariant: symbols close from the inside out, and closing one claims its nodes. So by the time that a type or
//! module is hashed, its members are marked, and a change to a member is no change to what holds it.

use super::behaviour::Behaviour;
use super::collector::Collector;
use super::docs::Doc;
use super::fingerprint::Fingerprint;
use super::grammar::Role;
use super::node::Node;
use super::outline::Definition;
use super::scopes::{Members, ScopeId};
use super::signature;
use super::tree::{Claim, Position};
use crate::base::kinds::{Kind, Visibility};
use crate::base::text::line_ends;
use crate::semantics::facts::{Form, Symbol, SymbolIndex, TOP_LEVEL, UNKNOWN};

/// What a reader knows of a symbol before it reads the inside. Start from [`Declaration::new`], change the fields that
/// differ, and pass it to [`Collector::open`].
pub struct Declaration<'t> {
    pub kind: Kind,
    pub form: Form,
    /// A symbol whose name is empty becomes [`Form::Anonymous`].
    pub name: &'t str,
    /// The name is left out of the interface hash, so that a renamed symbol keeps its hashes.
    pub name_node: Option<Node<'t>>,
    /// The declaration itself, which gives the signature.
    pub node: Node<'t>,
    /// `node` with what wraps it, such as `export` or decorators. It gives the symbol's lines.
    pub outer: Node<'t>,
    /// A part of the declaration outside `outer` that the interface hash covers: the type of `int a, b`.
    pub shared: Option<Node<'t>>,
    /// A block, or a variable's value. The signature ends where it starts.
    pub body: Option<Node<'t>>,
    pub visibility: Visibility,
    pub doc: Doc,
    /// The type that a method declared outside it belongs to: `Cart` in Go's `func (c Cart) Total()`.
    pub owner: &'t str,
    /// What the key has after the qualified name, to tell the symbol from its overloads.
    pub suffix: String,
}

impl<'t> Declaration<'t> {
    /// A plain, public declaration without documentation. Its name and body are the node's fields of those names.
    pub fn new(kind: Kind, node: Node<'t>) -> Self {
        Self {
            kind,
            form: Form::Plain,
            name: node.text_of("name"),
            name_node: node.field("name"),
            node,
            outer: node,
            shared: None,
            body: node.field("body"),
            visibility: Visibility::Public,
            doc: Doc::default(),
            owner: "",
            suffix: String::new(),
        }
    }

    /// Takes the name from another node than the `name` field.
    pub fn named(self, name: Node<'t>) -> Self {
        Self { name: name.text(), name_node: Some(name), ..self }
    }

    /// The nodes that make up the symbol, in source order: the decorators that are siblings before it, and `outer`.
    fn parts(&self) -> Vec<Node<'t>> {
        let leading = self.outer.preceding().take_while(|node| matches!(node.role(), Role::Decorator | Role::Comment));
        let mut parts: Vec<Node> = leading.filter(is_decorator).collect();
        parts.reverse();
        parts.push(self.outer);
        parts
    }

    /// The decorators among `parts`, and those inside the declaration before its name.
    fn decorators(&self, parts: &[Node<'t>]) -> Vec<Node<'t>> {
        let end_of_modifiers = self.name_node.or(self.body).map_or(self.outer.end(), Node::start);
        let inside = self.outer.descendants().take_while(|node| node.start() < end_of_modifiers);
        parts.iter().copied().chain(inside).filter(is_decorator).collect()
    }

    /// The nodes that the interface hash covers. `node` covers the decorators that are inside it.
    fn interface_parts(&self, decorators: &[Node<'t>]) -> Vec<Node<'t>> {
        let outside = decorators.iter().copied().filter(|decorator| decorator.end() <= self.node.start());
        outside.chain(self.shared).chain([self.node]).collect()
    }

    /// The symbol starts at its first decorator. A `///` comment may stand among its decorators, but no other.
    fn start(&self) -> Position {
        let attached = self.outer.preceding().take_while(|node| is_decorator(node) || node.text().starts_with("///"));
        let first_decorator = attached.filter(is_decorator).last();
        first_decorator.unwrap_or(self.outer).start_position()
    }

    fn signature(&self) -> String {
        match self.body {
            Some(value) if body_is_value(self.kind) => signature::header_with_value(self.node, value),
            body => signature::header(self.node, body),
        }
    }
}

/// A symbol whose contents are being read. Pass it to [`Collector::close`].
#[must_use]
pub struct Open<'t> {
    pub id: SymbolIndex,
    /// The scope to go back to when the symbol closes.
    outer_scope: ScopeId,
    /// The nodes to claim when the symbol closes.
    parts: Vec<Node<'t>>,
    body: Option<Node<'t>>,
}

impl Open<'_> {
    /// The same symbol with `node` as its only part and with no body. The result no longer borrows what the
    /// declaration did, so it can outlive a name that was built on the spot.
    pub fn for_node<'t>(self, node: Node<'t>) -> Open<'t> {
        Open { id: self.id, outer_scope: self.outer_scope, parts: vec![node], body: None }
    }
}

impl Collector {
    /// Adds the symbol for the file's top level, which spans all of the text but trailing white space.
    pub(super) fn open_file(&mut self, root: Node) {
        self.push_symbol(&Declaration { name: "", ..Declaration::new(Kind::Module, root) });
        let text = root.source_between(0, root.end()).trim_end();
        let line_count = line_ends(text) + 1;
        let last_line = text.rsplit('\n').next().unwrap_or("");
        let end = (line_count, last_line.len() as u32);
        self.definitions.push(Definition { start: (1, 0), end, ..Definition::new(Kind::Module) });
    }

    pub(super) fn close_file(&mut self, root: Node) {
        self.definitions[TOP_LEVEL.index()].body = Fingerprint::container(root);
    }

    fn push_symbol(&mut self, declaration: &Declaration) -> SymbolIndex {
        let id = self.next_symbol();
        let name = self.name(declaration.name);
        self.symbols.push(Symbol {
            name,
            key: name,
            parent: self.current,
            kind: declaration.kind,
            form: declaration.form,
            visibility: declaration.visibility,
            generics: Box::default(),
            params: Box::default(),
            receiver: UNKNOWN,
            value: UNKNOWN,
            bases: Box::default(),
        });
        id
    }

    /// The index that the next symbol will get, so that its name can be bound outside it before it is opened.
    pub fn next_symbol(&self) -> SymbolIndex {
        SymbolIndex(self.symbols.len() as u32)
    }

    /// Opens a symbol inside the one that is open, and enters a block for its parameters and type parameters.
    ///
    /// It does not bind the symbol's name: see [`Self::define_symbol`].
    pub fn open<'t>(&mut self, mut declaration: Declaration<'t>) -> Open<'t> {
        if declaration.name.is_empty() {
            declaration.form = Form::Anonymous;
        }
        let parts = declaration.parts();
        let definition = if is_hashed(declaration.form) {
            self.definition_of(&mut declaration, &parts)
        } else {
            Definition::new(declaration.kind)
        };
        self.definitions.push(definition);
        self.current = self.push_symbol(&declaration);
        self.note_symbol(&declaration, self.current);
        self.document(&declaration.doc);
        let outer_scope = self.enter();
        self.describe(&declaration);
        Open { id: self.current, outer_scope, parts, body: declaration.body }
    }

    /// All that the declaration's header tells. The declaration gives up its suffix.
    fn definition_of<'t>(&self, declaration: &mut Declaration<'t>, parts: &[Node<'t>]) -> Definition {
        let decorators = declaration.decorators(parts);
        let interface = Fingerprint::interface(
            &declaration.interface_parts(&decorators),
            declaration.name_node,
            declaration.body,
            self.interface_of_open_extension(),
        );
        Definition {
            name: declaration.name.to_owned(),
            owner: declaration.owner.to_owned(),
            suffix: std::mem::take(&mut declaration.suffix),
            start: declaration.start(),
            end: declaration.outer.end_position(),
            signature: declaration.signature(),
            decorators: decorators.into_iter().map(signature::fragment).collect(),
            interface,
            ..Definition::new(declaration.kind)
        }
    }

    /// The header of a block such as `impl<T: Clone> List<T>` is part of each of its methods' interfaces. The hash is 0
    /// outside such a block.
    fn interface_of_open_extension(&self) -> u64 {
        let open = self.current.index();
        if self.symbols[open].form == Form::Extension { self.definitions[open].interface } else { 0 }
    }

    /// Closes a symbol: hashes its body, and goes back to the symbol and scope that it was opened in.
    pub fn close(&mut self, open: Open) {
        let index = open.id.index();
        let Symbol { kind, form, parent, .. } = self.symbols[index];
        self.current = parent;
        self.leave(open.outer_scope);
        if !is_hashed(form) {
            return;
        }

        let definition = &mut self.definitions[index];
        if let Some(body) = open.body {
            let added_parts = definition.body;
            definition.body = Fingerprint::combine(added_parts, body_hash(kind, body));
            let is_type = kind.is_class_like() || kind == Kind::Type;
            if is_type && self.symbols[index..].iter().any(|inner| inner.kind.is_field_or_variant()) {
                let whole = Fingerprint::combine(added_parts, Fingerprint::with_fields(body, body_is_value(kind)));
                definition.body_with_fields = if whole == definition.body { 0 } else { whole };
            }
            // A test's assertions are what it tests, not what it needs.
            let is_test = kind == Kind::Test || definition.name.starts_with("test");
            if kind.is_callable() && !is_test {
                let behaviour = Behaviour::of(body);
                definition.invariants = behaviour.invariants;
                definition.side_effects = behaviour.side_effects;
            }
        }

        // An extension has no row. Its methods' hashes cover its header, but nothing covers any other code in it. So
        // unless it holds members and nothing else, it stays in the hash of the symbol around it.
        let has_members = self.symbols.len() > index + 1;
        let holds_only_members = has_members && definition.body == 0;
        if form != Form::Extension || holds_only_members {
            let is_plain_field = kind.is_field_or_variant() && form != Form::Property && !definition.has_accessors;
            for part in &open.parts {
                part.claim(if is_plain_field { Claim::Field } else { Claim::Symbol });
            }
        }
    }

    /// Closes a symbol whose nodes stay in the hash of the code around it. Its interface is its `annotation`.
    pub(super) fn close_within_code(&mut self, open: Open, annotation: Option<Node>) {
        self.leave(open.outer_scope);
        self.definitions[open.id.index()].interface = annotation.map_or(0, Fingerprint::code);
    }

    /// Closes a symbol whose declaration goes on in its siblings up to `last`, as a Kotlin property does in its
    /// accessors. Those siblings count as its body. Without `last`, this is [`Self::close`].
    pub fn close_after<'t>(&mut self, mut open: Open<'t>, last: Option<Node<'t>>) {
        let (Some(outer), Some(last)) = (open.parts.last(), last) else {
            return self.close(open);
        };
        let siblings: Vec<Node> = outer.following().take_while(|sibling| sibling.end() <= last.end()).collect();
        let id = open.id;
        open.parts.extend(&siblings);
        self.close(open);

        let definition = &mut self.definitions[id.index()];
        for sibling in siblings {
            definition.body = Fingerprint::combine(definition.body, Fingerprint::code(sibling));
            definition.end = sibling.end_position();
        }
    }

    /// Opens a block of the package `name`, inside the one that is open: `namespace Shop { }`. Close it like a symbol.
    pub fn open_namespace<'t>(&mut self, name: &str, node: Node<'t>) -> Open<'t> {
        let outer = &self.symbols[self.current.index()];
        let full_name = match outer.form {
            Form::Namespace => format!("{}.{name}", self.names.text(outer.name)),
            _ => name.to_owned(),
        };
        let declaration =
            Declaration { name: &full_name, form: Form::Namespace, ..Declaration::new(Kind::Module, node) };
        let Open { id, outer_scope, .. } = self.open(declaration);
        self.enter_members(Members::Module);
        Open { id, outer_scope, parts: Vec::new(), body: None }
    }
}

fn is_decorator(node: &Node) -> bool {
    node.role() == Role::Decorator
}

/// Whether a symbol has a signature and hashes of its own. The code of any other counts towards the symbol around it.
fn is_hashed(form: Form) -> bool {
    !matches!(form, Form::Anonymous | Form::Namespace)
}

/// Whether the body is what stands after an `=`, as that of a variable or a type alias is.
fn body_is_value(kind: Kind) -> bool {
    kind.is_variable() || kind == Kind::Type
}

fn body_hash(kind: Kind, body: Node) -> u64 {
    if kind.is_callable() {
        // A function's body includes its inner functions: they are how it does its work.
        Fingerprint::code(body)
    } else if body_is_value(kind) {
        Fingerprint::code_without_symbols(body)
    } else {
        Fingerprint::container(body)
    }
}
