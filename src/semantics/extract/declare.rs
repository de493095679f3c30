//! Opens and closes symbols, and records their signatures.

use super::collector::Collector;
use super::docs::Doc;
use super::fingerprint::Fingerprint;
use super::grammar::Role;
use super::outline::Definition;
use super::scopes::{Members, ScopeId};
use super::signature::{fragment, header};
use super::tree::{Claim, Node};
use crate::base::kinds::{Kind, Param, ParamKind, Visibility};
use crate::semantics::facts::{ExprId, Form, Parameter, Space, Symbol, SymbolIndex, TOP_LEVEL, UNKNOWN};

/// More would not fit on a card.
const MAX_FIELDS: usize = 64;

pub struct Declaration<'t> {
    pub kind: Kind,
    pub form: Form,
    pub name: &'t str,
    /// Left out of the interface hash, so that a renamed symbol keeps its hashes.
    pub name_node: Option<Node<'t>>,
    /// The declaration itself.
    pub node: Node<'t>,
    /// `node` with what wraps it, such as `export` or decorators.
    pub outer: Node<'t>,
    /// A part of the declaration outside `outer`: the type of `int a, b`.
    pub shared: Option<Node<'t>>,
    /// A block, or a variable's value.
    pub body: Option<Node<'t>>,
    pub visibility: Visibility,
    pub doc: Doc,
    /// The type that a method declared outside it belongs to.
    pub owner: &'t str,
    /// What tells the symbol from others of its qualified name.
    pub suffix: String,
}

impl<'t> Declaration<'t> {
    /// Takes the name and body from the fields of those names.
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

    pub fn named(self, name: Node<'t>) -> Self {
        Self { name: name.text(), name_node: Some(name), ..self }
    }
}

/// A symbol whose contents are being read. Pass it to [`Collector::close`].
#[must_use]
pub struct Open<'t> {
    pub id: SymbolIndex,
    outer_scope: ScopeId,
    parts: Vec<Node<'t>>,
    body: Option<Node<'t>>,
}

impl Open<'_> {
    /// Frees a block that has no body from the lifetime of its name.
    pub fn for_node<'t>(self, node: Node<'t>) -> Open<'t> {
        Open { id: self.id, outer_scope: self.outer_scope, parts: vec![node], body: None }
    }
}

impl Collector {
    pub(super) fn open_file(&mut self, root: Node) {
        self.push_symbol(&Declaration { name: "", ..Declaration::new(Kind::Module, root) });
        let lines = root.source_between(0, root.end()).trim_end();
        let last_line = lines.rsplit('\n').next().unwrap_or("");
        let end = (lines.matches('\n').count() as u32 + 1, last_line.len() as u32);
        self.definitions.push(Definition { start: (1, 0), end, ..Definition::new(Kind::Module) });
    }

    pub(super) fn close_file(&mut self, root: Node) {
        self.definitions[TOP_LEVEL.index()].body = Fingerprint::container(root);
    }

    fn push_symbol(&mut self, declaration: &Declaration) -> SymbolIndex {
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
        SymbolIndex(self.symbols.len() as u32 - 1)
    }

    /// The id that the next symbol will get, so that its name can be bound outside it.
    pub fn next_symbol(&self) -> SymbolIndex {
        SymbolIndex(self.symbols.len() as u32)
    }

    /// Opens a symbol, and a block for its parameters and type parameters.
    pub fn open<'t>(&mut self, mut declaration: Declaration<'t>) -> Open<'t> {
        if declaration.name.is_empty() {
            declaration.form = Form::Anonymous;
        }
        let Declaration { kind, form, node, outer, body, shared, .. } = declaration;
        let leading = outer.preceding().take_while(|n| matches!(n.role(), Role::Decorator | Role::Comment));
        let mut parts: Vec<Node> = leading.filter(|n| n.role() == Role::Decorator).collect();
        parts.reverse();
        parts.push(outer);

        let mut definition = Definition::new(kind);
        if !matches!(form, Form::Anonymous | Form::Namespace) {
            let inner = outer
                .descendants()
                .take_while(|inner| inner.start() < declaration.name_node.or(body).map_or(outer.end(), Node::start));
            let decorators = parts.iter().copied().chain(inner).filter(|n| n.role() == Role::Decorator);
            let decorators: Vec<Node> = decorators.collect();
            let hashed: Vec<Node> = decorators
                .iter()
                .copied()
                .filter(|decorator| decorator.end() <= node.start())
                .chain(shared)
                .chain([node])
                .collect();
            let in_extension = self.symbols[self.current.index()].form == Form::Extension;
            let context = if in_extension { self.definition().interface } else { 0 };
            let adjacent = outer.preceding().take_while(|n| n.role() == Role::Decorator || n.text().starts_with("///"));
            let adjacent = adjacent.filter(|n| n.role() == Role::Decorator);
            definition = Definition {
                name: declaration.name.to_owned(),
                owner: declaration.owner.to_owned(),
                suffix: std::mem::take(&mut declaration.suffix),
                start: adjacent.last().unwrap_or(outer).start_position(),
                end: outer.end_position(),
                signature: header(node, body, kind.is_variable() || kind == Kind::Type),
                decorators: decorators.into_iter().map(fragment).collect(),
                interface: Fingerprint::interface(&hashed, [declaration.name_node, body], context),
                ..definition
            };
        }
        self.definitions.push(definition);
        self.current = self.push_symbol(&declaration);
        self.document(&declaration.doc);
        Open { id: self.current, outer_scope: self.enter(), parts, body }
    }

    pub fn close(&mut self, open: Open) {
        let symbol = &self.symbols[open.id.index()];
        let (kind, form) = (symbol.kind, symbol.form);
        self.current = symbol.parent;
        self.leave(open.outer_scope);
        if !matches!(form, Form::Anonymous | Form::Namespace) {
            let hash = |body| match kind {
                // A function's body includes its inner functions: they are how it does its work.
                _ if kind.is_callable() => Fingerprint::body(body, false),
                _ if kind.is_variable() || kind == Kind::Type => Fingerprint::body(body, true),
                _ => Fingerprint::container(body),
            };
            let has_members = self.symbols.len() > open.id.index() + 1;
            let definition = &mut self.definitions[open.id.index()];
            definition.body = Fingerprint::combine(definition.body, open.body.map_or(0, hash));
            // A test's assertions are what it tests, not what it needs.
            if let Some(body) =
                open.body.filter(|_| kind.is_callable() && kind != Kind::Test && !definition.name.starts_with("test"))
            {
                (definition.invariants, definition.side_effects) = super::behaviour::of(body);
            }
            // An extension has no row: its methods' hashes cover its header, and nothing covers the rest.
            if form != Form::Extension || has_members && definition.body == 0 {
                open.parts.iter().for_each(|part| part.claim(Claim::Symbol));
            }
        }
    }

    /// Closes a symbol whose declaration goes on in its siblings, up to `last`.
    pub fn close_after<'t>(&mut self, mut open: Open<'t>, last: Option<Node<'t>>) {
        let (id, own) = (open.id, open.parts.last().copied());
        let more: Vec<Node> = own
            .zip(last)
            .into_iter()
            .flat_map(|(own, last)| own.following().take_while(move |n| n.end() <= last.end()))
            .collect();
        open.parts.extend(&more);
        self.close(open);
        let definition = &mut self.definitions[id.index()];
        for part in more {
            definition.body = Fingerprint::combine(definition.body, Fingerprint::body(part, false));
            definition.end = part.end_position();
        }
    }

    /// Hashes a part of a body that has no node of its own. Call it once the symbols inside are closed.
    pub fn add_to_body(&mut self, part: Node) {
        let definition = self.definition();
        definition.body =
            Fingerprint::combine(definition.body, Fingerprint::body(part, !definition.kind.is_callable()));
    }

    /// The open symbol.
    pub fn current(&self) -> SymbolIndex {
        self.current
    }

    pub fn symbol(&mut self, id: SymbolIndex) -> &mut Symbol {
        &mut self.symbols[id.index()]
    }

    /// The open symbol's card.
    pub fn definition(&mut self) -> &mut Definition {
        &mut self.definitions[self.current.index()]
    }

    pub fn document(&mut self, doc: &Doc) {
        let definition = self.definition();
        definition.summary = doc.summary();
        definition.doc = if doc.formal { Fingerprint::words(&doc.text) } else { 0 };
    }

    /// For a constant that is worth the last `value` written before it, plus `steps`.
    pub fn counts_from(&mut self, value: Option<Node>, steps: usize) {
        let start = value.map_or(0, |value| Fingerprint::body(value, false));
        self.definition().body = Fingerprint::combine(start, steps as u64 + 1);
    }

    /// Counts a statement towards the interface of the module around it, in any order.
    pub fn import_statement(&mut self, statement: Node) {
        if self.in_module() {
            let hash = Fingerprint::body(statement, false);
            let definition = self.definition();
            definition.interface = definition.interface.wrapping_add(hash);
            statement.claim(Claim::Symbol);
        }
    }

    /// Adds a parameter to the open symbol's signature. It does not bind the name.
    pub fn param(
        &mut self,
        name: &str,
        kind: ParamKind,
        annotation: Option<String>,
        default: Option<Node>,
        value: ExprId,
    ) {
        let name = crate::base::text::collapse(name);
        let is_single = matches!(kind, ParamKind::Positional | ParamKind::KeywordOnly);
        let for_linker = Parameter {
            label: self.name(&name),
            value,
            kind: if is_single && default.is_some() { ParamKind::Optional } else { kind },
            by_position: !matches!(kind, ParamKind::KeywordOnly | ParamKind::KeywordVariadic),
        };
        push(&mut self.symbols[self.current.index()].params, for_linker);
        self.definition().params.push(Param { name, annotation, default: default.map(fragment), kind });
    }

    /// Makes the members of `receiver` visible to bare names inside the open symbol.
    pub fn receives(&mut self, receiver: ExprId) {
        self.symbols[self.current.index()].receiver = receiver;
        // The receiver's own type was named in the block outside, where it is not in force.
        self.enter();
        self.leave_names_to_linker();
    }

    /// Opens a block of the package `name`, inside the one that is open. Close it like a symbol.
    pub fn open_namespace<'t>(&mut self, name: &str, node: Node<'t>) -> Open<'t> {
        let outer = &self.symbols[self.current.index()];
        let name = match outer.form {
            Form::Namespace => format!("{}.{name}", self.names.text(outer.name)),
            _ => name.to_owned(),
        };
        let Open { id, outer_scope, .. } =
            self.open(Declaration { name: &name, form: Form::Namespace, ..Declaration::new(Kind::Module, node) });
        self.enter_members(Members::Module);
        Open { id, outer_scope, parts: Vec::new(), body: None }
    }

    /// Binds a type parameter. With `written`, it is also one of the open symbol's.
    pub fn type_param(&mut self, name: &str, bound: ExprId, written: Option<Node>) {
        let param = self.type_variable(name, bound);
        let as_type = self.type_of(param);
        self.hoist(self.scope(), name, Space::TYPE, as_type);
        if let Some(written) = written {
            self.generic(name, fragment(written));
        }
    }

    /// Lists a type parameter that is bound elsewhere as one of the open symbol's.
    pub fn generic(&mut self, name: &str, written: String) {
        let name = self.name(name);
        push(&mut self.symbols[self.current.index()].generics, name);
        self.definition().generics.push(written);
    }

    /// Sets what the open symbol returns, holds or stands for.
    pub fn yields(&mut self, value: ExprId, annotation: Option<Node>) {
        self.symbols[self.current.index()].value = value;
        self.definition().returns = annotation.map(fragment);
    }

    pub fn base(&mut self, instance: ExprId) {
        push(&mut self.symbols[self.current.index()].bases, instance);
    }

    /// Lists a field or variant on the open type's card.
    pub fn field(&mut self, name: &str, annotation: Option<Node>) {
        if self.definition().fields.len() < MAX_FIELDS {
            let field = annotation.map_or(name.to_owned(), |node| format!("{name}: {}", fragment(node)));
            self.definition().fields.push(field);
        }
    }
}

fn push<T>(list: &mut Box<[T]>, item: T) {
    let mut items = std::mem::take(list).into_vec();
    items.reserve_exact(1);
    items.push(item);
    *list = items.into();
}
