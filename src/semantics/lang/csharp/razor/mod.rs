//! Reads Razor views, pages and components, as a class without a name.
//!
//! `markup` and `code` translate a file to `class razor { … }`. Its members are those of `@code`, `@inject` and
//! `@model`, and its methods named `razor` hold the code of the markup, which belongs to the file's top level.
//! `scopes` gives a file the namespace and the imports that follow from its folder.

mod code;
mod markup;
pub(super) mod scopes;
mod tags;

use super::{Reader, api};
use crate::base::kinds::{EdgeKind, Kind};
use crate::semantics::extract::{Declaration, Members, Node, children};
use crate::semantics::facts::{Reach, Space, TOP_LEVEL, UNKNOWN, special};
use crate::semantics::lang::embedded::{Format, Host};
use crate::semantics::lang::{Language, Syntax, Walk};

pub static RAZOR: Language = Language {
    name: "razor",
    extensions: &["cshtml", "razor"],
    rules: &super::RULES,
    api: &api::API,
    syntax: Syntax::Embedded(Host::Template(&Format { language: &super::CSHARP, translate: markup::translate })),
};

impl Reader<'_> {
    pub fn razor(&mut self, root: Node) {
        let Some(class) = root.child("class_declaration") else {
            self.visit_children(root);
            return;
        };
        let members = children(class.field("body"));
        for using in members.clone().filter(|member| member.kind() == "using_directive") {
            self.visit(using);
        }
        let open = self.out.open(Declaration { name: "", name_node: None, ..Declaration::new(Kind::Class, class) });
        self.class = open.id;
        // A tag sets the parameters of this instance.
        let instance = self.out.instance_of(open.id);
        self.out.add_member(TOP_LEVEL, special::COMPONENT, Space::ANY, instance, Reach::Outside);
        self.out.enter_members(Members::Seen);

        let mut markup = Vec::new();
        let mut model = UNKNOWN;
        for member in members.filter(|member| member.kind() != "using_directive") {
            match (member.text_of("name"), member.field("returns")) {
                ("razor", _) => markup.extend(children(member.field("body"))),
                ("razor_namespace", Some(name)) => self.out.set_package(name.text()),
                ("razor_inherits", Some(written)) => {
                    let base = self.named_type(written, EdgeKind::Type);
                    self.out.base(base);
                }
                ("razor_model", written) => {
                    model = self.optional_annotation(written);
                    self.out.bind("Model", Space::TERM, model);
                }
                _ => _ = self.visit(member),
            }
        }
        // Every view has these, and a project's extension methods are called on them.
        let html = self.out.library("IHtmlHelper`1", vec![model]);
        self.out.bind("Html", Space::VALUE, html);
        let data = self.out.library("ViewDataDictionary", Vec::new());
        self.out.bind("ViewData", Space::VALUE, data);
        self.out.enter();
        for statement in markup {
            self.visit(statement);
        }
        self.out.close(open);
    }
}
