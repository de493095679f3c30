//! Finds the calls that render a template: Django's, Flask's, FastAPI's, Jinja's own, and a project's helpers.
//!
//! Invariant: a call counts only if it names a file, by a string with a dot and no space in it.

use super::TemplateName;
use super::context::{Context, assigned_values, string_text};
use super::library;
use crate::semantics::extract::{Node, Render};
use crate::semantics::facts::ExprId;
use crate::semantics::frameworks::is_among;
use crate::semantics::frameworks::reading::{Host, ReadCall};
use crate::semantics::frameworks::syntax::Call;

/// The functions that fail without their template.
const RENDERERS: &str = "render render_to_string render_to_response render_template stream_template TemplateResponse \
    SimpleTemplateResponse get_template as_view";
/// A function of the project with one of these in its name is taken to pass its arguments on to a renderer.
const HELPER_SIGNS: [&str; 4] = ["render", "template", "Template", "tmpl"];
const TEMPLATE_KEYWORDS: &str = "template_name template template_name_or_list name";
/// The keywords whose value is the dictionary of variables. Any other is a variable itself.
const CONTEXT_KEYWORDS: &str = "context extra_context dictionary";
/// The template is one of the first arguments, since only a request or an environment can come before it.
const MAX_POSITION: usize = 2;
const MAX_NAMES: usize = 8;

pub fn visit(host: &mut dyn Host, read: &ReadCall) -> Option<ExprId> {
    library::visit_call(host, read);
    let may_render = read.name == "as_view" || HELPER_SIGNS.iter().any(|sign| read.name.contains(sign));
    if !may_render || read.name.starts_with("assert") || host.out().is_rereading() {
        return None;
    }
    let call = Call::of(read.node)?;
    let (named, templates) = template_argument(call).or_else(|| loaded_template(call))?;

    let mut context = Context::default();
    for &argument in read.arguments {
        let is_context = argument.kind() == "keyword_argument" && is_among(CONTEXT_KEYWORDS, argument.text_of("name"));
        if is_context {
            context.add(argument.field("value")?);
        } else if argument.start() > named.start() || argument.kind() == "keyword_argument" {
            context.add(argument);
        }
    }
    let variables = context.variables(host);
    for template in templates {
        let is_optional = template.is_optional || !is_among(RENDERERS, call.name);
        let render = Render { variables: variables.clone(), is_optional, ..template.render() };
        if named.start() < read.node.field("arguments")?.start() {
            // The call that loaded the template has the edge.
            host.out().give(render);
        } else {
            host.out().render(render, named.line());
        }
    }
    None
}

/// The argument that names the template, with all that it can name.
fn template_argument(call: Call) -> Option<(Node, Vec<TemplateName>)> {
    let by_keyword = TEMPLATE_KEYWORDS.split(' ').filter_map(|keyword| call.keyword(keyword));
    let arguments = call.arguments().take(MAX_POSITION).chain(by_keyword);
    arguments.map(|argument| (argument, templates_named_by(argument))).find(|(_, templates)| !templates.is_empty())
}

/// The same for `get_template("cart.html").render(…)`, in one statement or in two.
fn loaded_template(call: Call) -> Option<(Node, Vec<TemplateName>)> {
    let receiver = call.receiver?;
    let loaded = if receiver.kind() == "identifier" { assigned_values(receiver).pop()? } else { receiver };
    template_argument(Call::named(loaded, "get_template")?)
}

/// The templates of a string, of a choice or a list of strings, or of a variable that holds any of those.
pub fn templates_named_by(node: Node) -> Vec<TemplateName> {
    let values = if node.kind() == "identifier" { assigned_values(node) } else { vec![node] };
    let mut templates = Vec::new();
    for value in values {
        let is_list = matches!(value.kind(), "list" | "tuple");
        let options =
            if is_list || value.kind() == "conditional_expression" { value.children().collect() } else { vec![value] };
        for name in options.into_iter().filter_map(string_text) {
            if name.contains('.') && !name.contains([' ', '\n', '|', '<', '{']) && templates.len() < MAX_NAMES {
                let template = TemplateName::of(name);
                templates.push(TemplateName { is_optional: template.is_optional || is_list, ..template });
            }
        }
    }
    templates
}
