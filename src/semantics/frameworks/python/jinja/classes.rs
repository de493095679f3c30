//! Finds the template of a Django view that is a class, and the variables that the generic views give to it.
//!
//! Invariant: only the class's own body is read, so a template or a model that it inherits is not seen.

use std::iter;

use super::TemplateName;
use super::calls::templates_named_by;
use super::context::{Context, string_text};
use crate::semantics::extract::{Node, Render, children};
use crate::semantics::facts::{ExprId, UNKNOWN};
use crate::semantics::frameworks::reading::{Host, value_again};
use crate::semantics::frameworks::syntax::Assignment;

/// A setting is looked for among this many statements, which keeps the work linear.
const MAX_STATEMENTS: usize = 100;
/// How the name of a generic view ends, with what it adds to the name of its model to get that of its template.
const DEFAULT_SUFFIXES: [(&str, &str); 9] = [
    ("ListView", "_list"),
    ("DetailView", "_detail"),
    ("CreateView", "_form"),
    ("UpdateView", "_form"),
    ("DeleteView", "_confirm_delete"),
    ("ArchiveIndexView", "_archive"),
    ("YearArchiveView", "_archive_year"),
    ("MonthArchiveView", "_archive_month"),
    ("DayArchiveView", "_archive_day"),
];

#[derive(Clone, Copy)]
struct View<'t> {
    class: Node<'t>,
}

impl<'t> View<'t> {
    /// The value that the body gives to an attribute.
    fn setting(self, name: &str) -> Option<Node<'t>> {
        let statements = children(self.class.field("body")).take(MAX_STATEMENTS);
        let mut assignments =
            statements.filter_map(|statement| Assignment::of(statement).or_else(|| Assignment::of(statement.first()?)));
        Some(assignments.find(|assignment| assignment.name.text() == name)?.value)
    }

    /// The name of the model in `model = Cart` or `queryset = Cart.objects.open()`.
    fn model(self) -> Option<Node<'t>> {
        self.setting("model").or_else(|| {
            let mut inwards = iter::successors(self.setting("queryset"), |outer| outer.first());
            inwards.find(|part| part.kind() == "attribute" && part.text_of("attribute") == "objects")?.first()
        })
    }

    fn model_name(self) -> Option<String> {
        Some(self.model()?.text().rsplit('.').next()?.to_lowercase())
    }

    fn default_suffix(self) -> Option<&'static str> {
        let mut bases = children(self.class.field("superclasses")).filter_map(|base| base.text().split('[').next());
        let by_name = bases.find_map(|base| DEFAULT_SUFFIXES.iter().find(|(ending, _)| base.ends_with(ending)));
        match by_name {
            Some((_, suffix)) => Some(suffix),
            // A base from the project can have any name, but only a view that edits has a form.
            None => self.setting("form_class").map(|_| "_form"),
        }
    }

    /// The templates, with the line that names them.
    fn templates(self) -> Option<(Vec<TemplateName>, u32)> {
        if let Some(named) = self.setting("template_name") {
            return Some((templates_named_by(named), named.line()));
        }
        let suffix = self.setting("template_name_suffix").and_then(string_text).or(self.default_suffix())?;
        // The folder is named after the model's application, which this file does not show. A base may name another.
        let pattern = format!("{}{suffix}.html", self.model_name()?);
        Some((vec![TemplateName { pattern, is_optional: true }], self.model()?.line()))
    }
}

pub fn visit(host: &mut dyn Host, class: Node) {
    let view = View { class };
    if class.field("superclasses").is_none() {
        return;
    }
    let Some((templates, line)) = view.templates() else { return };
    let mut context = Context::default();
    if let Some(extra) = view.setting("extra_context") {
        context.add(extra);
    }
    let mut variables = context.variables(host);

    let this = host.out().current();
    variables.push(("view".to_owned(), host.out().instance_of(this)));
    if view.setting("form_class").is_some() {
        variables.push(("form".to_owned(), instance_of(host, view.setting("form_class"))));
    }
    if let Some(model_name) = view.model_name() {
        let mut value = instance_of(host, view.model());
        let mut names = vec!["object".to_owned(), model_name.clone()];
        if view.default_suffix().is_some_and(|suffix| suffix == "_list" || suffix.starts_with("_archive")) {
            value = host.out().library("list", vec![value]);
            names = vec!["object_list".to_owned(), "page_obj".to_owned(), format!("{model_name}_list")];
        }
        names.extend(view.setting("context_object_name").and_then(string_text).map(str::to_owned));
        variables.extend(names.into_iter().map(|name| (name, value)));
    }
    for template in templates {
        host.out().render(Render { variables: variables.clone(), ..template.render() }, line);
    }
}

fn instance_of(host: &mut dyn Host, class: Option<Node>) -> ExprId {
    let class = class.map_or(UNKNOWN, |class| value_again(host, class));
    host.out().instance(class)
}

/// Gives what `get_context_data` returns to the template of the class around it.
pub fn visit_context_method(host: &mut dyn Host, method: Node) {
    let mut outwards = method.ancestors();
    let Some(class) = outwards.find(|outer| outer.kind() == "class_definition") else { return };
    let Some((templates, _)) = View { class }.templates() else { return };
    let variables = Context::returned_by(method).variables(host);
    for template in templates {
        host.out().give(Render { variables: variables.clone(), ..template.render() });
    }
}
