//! Reads the items of one file, with their types as they are written.
//!
//! Invariant: no macro is expanded. Items that stand between the braces of an invocation are read as they are.

use std::rc::Rc;

use super::types::MAX_DEPTH;
use super::{Form, Head, Item, Shape, Type, attributes};
use crate::base::kinds::Visibility;
use crate::semantics::extract::{Node, Role, Tree, children};
use crate::semantics::lang::compat::packages::Place;
use crate::semantics::lang::rust::RUST;

/// Each invocation is parsed again, so it counts as this many levels of nesting.
const DEPTH_OF_INVOCATION: usize = 8;

/// The file as a module without a name.
pub fn file(path: &str, text: &str) -> Item {
    let mut module = Item::new(Form::Module, "", Place::of_file(path));
    let tree = RUST.parse(text);
    module.has_syntax_errors = tree.as_ref().is_none_or(|tree| tree.has_errors);
    if let Some(tree) = &tree {
        let reader = Reader { path: path.into(), depth: 0, has_errors: tree.has_errors };
        reader.members(tree.root(), &mut module);
    }
    module
}

#[derive(Clone)]
struct Reader {
    path: Rc<str>,
    depth: usize,
    has_errors: bool,
}

impl Reader {
    fn deeper(&self, levels: usize) -> Self {
        Self { depth: self.depth + levels, ..self.clone() }
    }

    /// Adds the items, fields or variants in `list` to their owner.
    fn members(&self, list: Node, owner: &mut Item) {
        if self.depth > MAX_DEPTH {
            owner.has_syntax_errors = true;
            return;
        }
        for node in list.children() {
            match node.kind() {
                "inner_attribute_item" => attributes::add(owner, node),
                "use_declaration" => {
                    let import = self.start(Form::Import, node, owner);
                    add_imports(node.field("argument"), &import, &[], owner);
                }
                "foreign_mod_item" => self.foreign_items(node, owner),
                "expression_statement" | "macro_invocation" => self.invocation(node, owner),
                // Derive macros and their imitators put `impl` blocks in such a constant.
                "const_item" if node.text_of("name") == "_" => {
                    let mut block = self.start(Form::Module, node, owner);
                    if let Some(value) = node.field("value") {
                        self.deeper(1).members(value, &mut block);
                    }
                    block.members.retain(|member| member.form == Form::Impl);
                    adopt(block, owner);
                }
                kind => {
                    if let Some(form) = form_of(kind) {
                        let item = self.item(form, node, owner);
                        owner.members.push(item);
                    }
                }
            }
        }
        owner.members.retain(|member| !member.is_for_tests());
    }

    /// An item with its name, visibility and attributes.
    fn start(&self, form: Form, node: Node, owner: &Item) -> Item {
        let has_symbol = form != Form::Alias || owner.form == Form::Module;
        let place = match node.field("name") {
            Some(name) if has_symbol => Place::of_name(&self.path, name),
            _ => owner.place.clone(),
        };
        let mut item = Item::new(form, node.text_of("name"), place);
        describe(&mut item, node, node.child("visibility_modifier"), owner);
        item
    }

    fn item(&self, form: Form, node: Node, owner: &Item) -> Item {
        let mut item = self.start(form, node, owner);
        item.read_generics(node);
        read_modifiers(&mut item, node);
        item.is_defined = ["body", "value"].iter().any(|field| node.field(field).is_some());
        item.holds = node.field("type").map(|written| Type::read(Some(written)));
        if self.has_errors && form != Form::Module {
            item.has_syntax_errors = node.descendants().any(|part| part.kind() == "ERROR" || part.text().is_empty());
        }
        match form {
            Form::Function => {
                item.holds = Some(node.field("return_type").map_or(Type::UNIT, |result| Type::read(Some(result))));
                return item;
            }
            Form::Import => {
                item.holds = Some(Type::named(if item.name == "self" { "crate" } else { &item.name }));
                item.name = node.field("alias").map_or(item.name.clone(), |alias| alias.text().to_owned());
            }
            Form::Alias => item.is_defined = item.holds.is_some(),
            Form::Impl => item.implemented = node.field("trait").map(|written| Type::read(Some(written))),
            Form::Variant => item.discriminant = node.field("value").map(|value| value.lexemes().concat()),
            Form::Macro => {
                item.words = words(node);
                item.arities = node.children().filter_map(|rule| rule.field("left")).map(arity).collect();
            }
            _ => {}
        }
        match node.field("body") {
            Some(body) if body.kind() == "ordered_field_declaration_list" => positional_fields(body, &mut item),
            Some(body) => {
                item.shape = Shape::Struct;
                self.deeper(1).members(body, &mut item);
            }
            None => {}
        }
        item
    }

    /// Reads an `extern` block, whose items are unsafe to use unless they say otherwise.
    fn foreign_items(&self, node: Node, owner: &mut Item) {
        let mut block = self.start(Form::Module, node, owner);
        if let Some(body) = node.field("body") {
            self.deeper(1).members(body, &mut block);
        }
        for item in &mut block.members {
            item.abi = node.child("extern_modifier").and_then(abi);
            if !item.is("safe") {
                item.modifiers.push("unsafe");
            }
        }
        adopt(block, owner);
    }

    fn invocation(&self, statement: Node, owner: &mut Item) {
        let node = statement.child("macro_invocation").unwrap_or(statement);
        let Some(arguments) = node.child("token_tree") else { return };
        let name = node.text_of("macro").rsplit("::").next().unwrap_or_default();
        let mut invocation = self.start(Form::Invocation, statement, owner);
        invocation.name = name.to_owned();
        invocation.words = words(arguments);

        let blocks: Vec<Node> = if name == "cfg_if" { arguments.children().collect() } else { vec![arguments] };
        for (position, block) in blocks.into_iter().enumerate() {
            let Some(code) = block.text().strip_prefix('{').and_then(|rest| rest.strip_suffix('}')) else { continue };
            let Ok(tree) = Tree::parse(block.grammar(), code, block.line()) else { continue };
            if !tree.has_errors {
                let mut inside = Item::new(owner.form, "", owner.place.clone());
                inside.implemented = owner.implemented.clone();
                // Such a macro mostly adds a condition, which tells its items from their twins.
                inside.conditions = [invocation.conditions.clone(), vec![format!("{name}!{position}")]].concat();
                self.deeper(DEPTH_OF_INVOCATION).members(tree.root(), &mut inside);
                adopt(inside, owner);
            }
        }
        owner.members.push(invocation);
    }
}

fn form_of(kind: &str) -> Option<Form> {
    Some(match kind {
        "mod_item" => Form::Module,
        "extern_crate_declaration" => Form::Import,
        "struct_item" => Form::Struct,
        "union_item" => Form::Union,
        "enum_item" => Form::Enum,
        "enum_variant" => Form::Variant,
        "field_declaration" => Form::Field,
        "trait_item" => Form::Trait,
        "impl_item" => Form::Impl,
        "function_item" | "function_signature_item" => Form::Function,
        "const_item" => Form::Constant,
        "static_item" => Form::Static,
        "type_item" | "associated_type" => Form::Alias,
        "macro_definition" => Form::Macro,
        _ => return None,
    })
}

/// Moves the members of a block that is no scope to the item around it.
fn adopt(block: Item, owner: &mut Item) {
    for mut member in block.members {
        member.conditions.extend(block.conditions.iter().cloned());
        owner.members.push(member);
    }
}

/// Gives an item its visibility, and the attributes that stand before the node `start`.
fn describe(item: &mut Item, start: Node, visibility: Option<Node>, owner: &Item) {
    let is_as_visible_as_owner = matches!(owner.form, Form::Trait | Form::Enum | Form::Variant);
    item.visibility = match visibility.map(Node::text) {
        Some("pub") => Visibility::Public,
        Some(_) => Visibility::Internal,
        None if is_as_visible_as_owner || owner.implemented.is_some() => Visibility::Public,
        None => Visibility::Private,
    };
    let leading = start.preceding().take_while(|node| matches!(node.role(), Role::Decorator | Role::Comment));
    for attribute in leading.filter(|node| node.role() == Role::Decorator) {
        attributes::add(item, attribute);
    }
}

fn read_modifiers(item: &mut Item, node: Node) {
    let holder = node.child("function_modifiers").unwrap_or(node);
    item.modifiers.extend(["const", "async", "unsafe", "!"].into_iter().filter(|word| holder.has_token(word)));
    item.abi = holder.child("extern_modifier").and_then(abi);
    if node.child("mutable_specifier").is_some() {
        item.modifiers.push("mut");
    }
    // The mask hides this word from the parser.
    let before_name = node.source_between(node.start(), node.field("name").map_or(0, Node::start));
    if before_name.split_whitespace().any(|word| word == "safe") {
        item.modifiers.push("safe");
    }
}

fn abi(extern_modifier: Node) -> Option<String> {
    let name = extern_modifier.first().map_or("C", |literal| literal.text().trim_matches('"'));
    if name == "Rust" { None } else { Some(name.to_owned()) }
}

fn positional_fields(list: Node, owner: &mut Item) {
    owner.shape = Shape::Tuple;
    let mut visibility = None;
    for node in list.children() {
        if node.kind() == "visibility_modifier" {
            visibility = Some(node);
        } else if node.field_name() == "type" {
            let mut field = Item::new(Form::Field, &owner.members.len().to_string(), owner.place.clone());
            describe(&mut field, visibility.unwrap_or(node), visibility, owner);
            field.holds = Some(Type::read(Some(node)));
            owner.members.push(field);
            visibility = None;
        }
    }
}

/// Adds a copy of `import` for each name in a part of a `use` line, which follows the path `prefix`.
fn add_imports(tree: Option<Node>, import: &Item, prefix: &[String], owner: &mut Item) {
    let Some(tree) = tree else { return };
    let extended = |written: Option<Node>| match Type::read(written).head {
        Head::Path(path) if path != ["self"] || prefix.is_empty() => [prefix, &path].concat(),
        _ => prefix.to_vec(),
    };
    let (path, name) = match tree.kind() {
        "use_list" | "scoped_use_list" => {
            let path = extended(tree.field("path"));
            // Lists in lists are only followed while the path grows, which bounds their depth.
            if path.len() < MAX_DEPTH && (path.len() > prefix.len() || tree.field_name() == "argument") {
                for entry in children(tree.field("list").or(Some(tree))) {
                    add_imports(Some(entry), import, &path, owner);
                }
            }
            return;
        }
        "use_wildcard" => (extended(tree.first()), Some("*")),
        "use_as_clause" => (extended(tree.field("path")), Some(tree.text_of("alias"))),
        _ => (extended(Some(tree)), None),
    };
    let name = name.map(str::to_owned).or(path.last().cloned()).unwrap_or_default();
    owner.members.push(Item { name, holds: Some(Type::bare(Head::Path(path))), ..import.clone() });
}

fn words(node: Node) -> Vec<String> {
    let names = node.descendants().filter(|token| token.kind() == "identifier");
    names.map(|name| name.text().to_owned()).collect()
}

/// The number of arguments in a pattern such as `($key:expr, $value:expr)`.
fn arity(pattern: Node) -> Option<usize> {
    let count = pattern.children().count();
    let are_fragments = pattern.children().all(|part| part.kind() == "token_binding_pattern");
    let separators: String = pattern.children().skip(1).map(separator_before).collect();
    let is_list = separators == ",".repeat(count.saturating_sub(1));
    if are_fragments && is_list { Some(count) } else { None }
}

/// The grammar has no nodes for most punctuation in a pattern, so it is taken from the text.
fn separator_before<'t>(fragment: Node<'t>) -> &'t str {
    let previous = fragment.preceding().find(|node| node.kind() == "token_binding_pattern");
    fragment.source_between(previous.map_or(0, Node::end), fragment.start()).trim()
}
