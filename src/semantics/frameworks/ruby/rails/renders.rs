//! Reads the calls that render a view or a partial, with the locals that they give it.
//!
//! Invariant: a template whose name is only inferred, as from the variable in `render @story`, is optional.

use super::model_of;
use super::views::{CONTROLLER, controller_of_view, in_folders_of};
use crate::semantics::extract::{Node, Render, children};
use crate::semantics::facts::{ExprId, TOP_LEVEL, UNKNOWN};
use crate::semantics::frameworks::reading::ReadCall;
use crate::semantics::frameworks::ruby::Reader;
use crate::semantics::frameworks::ruby::inflection::{camel_case, plural, singular};
use crate::semantics::frameworks::ruby::syntax::{
    arguments_of, classes_around, instance_named, key_of, literal, option, option_text,
};

pub fn read(reader: &mut dyn Reader, call: &ReadCall) {
    let is_render = matches!(call.name, "render" | "render_to_string" | "partial!");
    if !is_render && call.name != "mail" && option(call.arguments, "partial").is_none() {
        return;
    }
    let arguments = arguments_of(call.node);
    let mut site = Site { call: call.node, arguments: &arguments, class: classes_around(call.node).next(), reader };
    let is_in_controller = site.class.and_then(|class| in_folders_of(class, "")).is_some();
    let text = |key: &str| option_text(&arguments, key);
    let first = arguments.first().copied().filter(|first| is_render && first.kind() != "pair");
    let is_own_render = is_render && call.node.field("receiver").is_none();

    if let Some(name) = text("partial") {
        site.partial(name, call.name == "partial!");
    } else if let Some(name) = text("template").or(text("action")).or(text("template_name")) {
        match text("template_path") {
            Some(folder) => site.view(&format!("{folder}/{name}")),
            None => site.view(name),
        }
    } else if let Some(name) = first.and_then(literal) {
        if is_in_controller {
            site.view(name);
        } else if site.reader.out().is_template() || (is_own_render && name.contains('/')) {
            site.partial(name, true);
        }
    } else if let Some(records) = first {
        site.records(records);
    }
    match text("layout") {
        Some(name) if is_in_controller => site.view(&format!("layouts/{name}")),
        Some(name) => site.partial(name, false),
        None => {}
    }
}

struct Site<'a, 't> {
    reader: &'a mut dyn Reader,
    call: Node<'t>,
    arguments: &'a [Node<'t>],
    class: Option<Node<'t>>,
}

impl Site<'_, '_> {
    fn view(&mut self, name: &str) {
        let pattern = match name.contains('/') {
            true => Some(format!("views/{}.*", without_format(name))),
            false => self.class.and_then(|class| in_folders_of(class, without_format(name))),
        };
        let locals = self.locals(false);
        if let Some(pattern) = pattern {
            self.render(&pattern, locals, false);
        }
    }

    /// In the short form, `render "row", item: item`, the options themselves are the locals.
    fn partial(&mut self, name: &str, is_short: bool) {
        let name = without_format(name);
        let (folder, stem) = name.rsplit_once('/').unwrap_or(("", name));
        let pattern = match self.class.and_then(|class| in_folders_of(class, &format!("_{stem}"))) {
            _ if !folder.is_empty() => format!("views/{folder}/_{stem}.*"),
            Some(of_controller) => of_controller,
            None => format!("./_{stem}.*|views/application/_{stem}.*"),
        };
        let mut locals = self.locals(is_short);
        let local = option_text(self.arguments, "as").unwrap_or(stem).to_owned();
        // Jbuilder takes the collection as its first argument.
        let leading = option(self.arguments, "as").and(self.arguments.first().copied());
        let collection = option(self.arguments, "collection").or(leading).filter(|records| is_data(*records));
        if let Some(object) = option(self.arguments, "object").filter(|object| is_data(*object)) {
            locals.push((local, self.reader.value(object)));
        } else if let Some(collection) = collection {
            let records = self.reader.value(collection);
            locals.push((local, model_of(self.reader.out(), records)));
        }
        self.render(&pattern, locals, false);
    }

    /// Reads `render @story` and `render story.comments`, whose partial is named after the model.
    fn records(&mut self, records: Node) {
        let name = match records.kind() {
            "instance_variable" | "identifier" => records.text().trim_start_matches('@'),
            _ => records.text_of("method"),
        };
        let one = singular(name);
        if one.is_empty() || one == "new" {
            return;
        }
        let mut locals = self.locals(true);
        let record = instance_named(self.reader.out(), &camel_case(&one));
        locals.push((one.clone(), record));
        self.render(&format!("views/{}/_{one}.*", plural(&one)), locals, true);
    }

    fn locals(&mut self, is_short: bool) -> Vec<(String, ExprId)> {
        let pairs = match option(self.arguments, "locals") {
            None if is_short => self.arguments.to_vec(),
            hash => children(hash).collect(),
        };
        let mut locals = Vec::new();
        for pair in pairs {
            let Some(name) = key_of(pair) else { continue };
            let value = match pair.field("value") {
                Some(value) if is_data(value) => self.reader.value(value),
                Some(_) => UNKNOWN,
                None => self.reader.value(pair),
            };
            locals.push((name.to_owned(), value));
        }
        locals
    }

    fn render(&mut self, pattern: &str, mut variables: Vec<(String, ExprId)>, is_optional: bool) {
        let class = self.reader.open_class();
        let is_in_controller = self.class.and_then(|class| in_folders_of(class, "")).is_some();
        let out = self.reader.out();
        if is_in_controller {
            variables.push((CONTROLLER.into(), out.instance_of(class)));
        } else if class == TOP_LEVEL && out.is_template() {
            // A partial has the instance variables of the view around it, but none of its locals.
            variables.push((CONTROLLER.into(), controller_of_view(out)));
        }
        out.render(Render { variables, is_optional, ..Render::of(pattern) }, self.call.line());
    }
}

/// Whether an argument may give a record, and can be read a second time. A block could hold further renders.
fn is_data(argument: Node) -> bool {
    let has_block = |node: Node| matches!(node.kind(), "block" | "do_block" | "method" | "class" | "module");
    let is_render = |node: Node| {
        matches!(node.text(), "render" | "render_to_string" | "partial!" | "partial" | ":partial" | "mail")
    };
    matches!(argument.kind(), "identifier" | "instance_variable" | "call" | "element_reference" | "self")
        && !argument.descendants().any(|node| has_block(node) || is_render(node))
}

/// Gives `a/show` for `/a/show.html.erb`.
fn without_format(name: &str) -> &str {
    name.trim_start_matches('/').split('.').next().unwrap_or(name)
}
