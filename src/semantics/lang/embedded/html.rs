//! Declares the languages whose files are HTML, and tells them apart.
//!
//! Invariant: a page that has no code, sends no request and lies in no folder of templates is plain text.

use super::Host;
use super::template::Markup;
use crate::base::paths;
use crate::semantics::frameworks::{self, markup};
use crate::semantics::lang::{Api, Language, Syntax, python, script};
use crate::semantics::link::{FileId, Modules, Rules, Target};

/// Plain pages, and the templates whose expressions are not read, such as Thymeleaf's and Go's.
pub static HTML: Language = Language {
    name: "html",
    extensions: &["html", "htm", "gohtml", "tmpl"],
    rules: &RULES,
    api: &Api::DEFAULT,
    syntax: Syntax::Embedded(Host::Markup(&Markup {
        language: &python::PYTHON,
        read: |out, _, text| markup::read_page(out, text),
    })),
};

/// The templates of Django and of Jinja.
pub static JINJA: Language = Language {
    name: "jinja",
    extensions: &["jinja", "jinja2", "j2", "djhtml"],
    rules: &python::RULES,
    api: &python::api::API,
    syntax: Syntax::Embedded(Host::Markup(&Markup {
        language: &python::PYTHON,
        read: |out, _, text| frameworks::python::read_template(out, text),
    })),
};

/// A file that ends with a plain `.html` is told by its text.
pub static ANGULAR: Language = Language {
    name: "angular",
    extensions: &["component.html"],
    rules: &script::RULES,
    api: &script::api::TYPESCRIPT,
    syntax: Syntax::Embedded(Host::Markup(&Markup {
        language: &script::TYPESCRIPT,
        read: |out, root, text| {
            script::read_then(out, root, |host| frameworks::script::templates::read_angular_file(host, root, text))
        },
    })),
};

static RULES: Rules = Rules::new(|_| Box::new(NoModules), || python::PYTHON.library(""));

const ANGULAR_SIGNS: [&str; 9] =
    ["*ngIf=", "*ngFor=", " (click)=", " [(", "<ng-", "<router-outlet", "@if (", "@for (", " [formGroup]="];
const JINJA_SIGNS: [&str; 7] = ["{% extends", "{% block", "{% load", "{% for", "{% if", "{% url", "url_for("];
const WHOLE_PAGE_SIGNS: [&str; 5] = ["<html", "<HTML", "<!DOCTYPE", "<!doctype", "<body"];
const GO_SIGNS: [&str; 8] =
    ["{{.", "{{ .", "{{end}}", "{{ end }}", "{{- end", "{{define ", "{{ define ", "{{ template "];

struct NoModules;

impl Modules for NoModules {
    fn import(&self, _from: FileId, _specifier: &str) -> Target {
        Target::Outside
    }
}

/// Whether a file such as the text of an email may be a template of Jinja's, by its place alone.
pub fn may_be_text_template(path: &str) -> bool {
    matches!(paths::extension(path), "txt" | "xml") && is_in_folder(path, &["templates", "jinja2"])
}

pub fn dialect_of_text(text: &str) -> Option<&'static Language> {
    if has_jinja_marks(text) { Some(&JINJA) } else { None }
}

/// The language of a file that its name suggests to be HTML.
pub fn dialect_of_page(path: &str, text: &str) -> Option<&'static Language> {
    let is_among_templates = is_in_folder(path, &["templates", "template", "jinja2", "views"]);
    if paths::extension(path) == "tmpl" && !text.contains("</") {
        None
    } else if is_angular(path, text, is_among_templates) {
        Some(&ANGULAR)
    } else if is_jinja(path, text, is_among_templates) {
        Some(&JINJA)
    } else if is_among_templates || has_any(text, &GO_SIGNS) || !markup::requests(text).is_empty() {
        Some(&HTML)
    } else {
        None
    }
}

/// What Angular shows is a fragment, which mostly lies beside its component.
fn is_angular(path: &str, text: &str, is_among_templates: bool) -> bool {
    let is_of_others = has_any(text, &WHOLE_PAGE_SIGNS) || has_any(text, &["{%", " th:"]) || has_any(text, &GO_SIGNS);
    if is_of_others {
        return false;
    }
    let has_bindings = text.contains('<') && (has_jinja_marks(text) || has_any(text, &[")=\"", "]=\""]));
    has_any(text, &ANGULAR_SIGNS) || (!is_among_templates && (has_bindings || is_in_folder(path, &["app"])))
}

fn is_jinja(path: &str, text: &str, is_among_templates: bool) -> bool {
    // Jekyll keeps its templates in these folders, and they are Liquid's.
    if !has_jinja_marks(text) || is_in_folder(path, &["_layouts", "_includes"]) {
        return false;
    }
    // On a page with a script, braces alone may be those of a library that runs in the browser.
    is_among_templates || has_any(text, &JINJA_SIGNS) || (text.contains('<') && !text.contains("<script"))
}

fn has_any(text: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| text.contains(sign))
}

/// Handlebars and Go use the same braces.
fn has_jinja_marks(text: &str) -> bool {
    text.contains("{%") || (text.contains("{{") && !text.contains("{{#") && !has_any(text, &GO_SIGNS))
}

fn is_in_folder(path: &str, names: &[&str]) -> bool {
    paths::parent(path).split('/').any(|folder| names.iter().any(|name| folder.eq_ignore_ascii_case(name)))
}
