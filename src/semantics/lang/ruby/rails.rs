//! Reads the calls with which Rails gives a class methods, or names the methods that it has: associations, scopes,
//! attributes and callbacks.
//!
//! Invariant: an association has a type only if its class follows from how it is written.

use super::Reader;
use super::definitions::{CONSTANT, declaration};
use super::directives::literal;
use super::fields::{ACCESSOR, Attribute, VARIABLE};
use crate::base::kinds::{Kind, ParamKind};
use crate::semantics::extract::{Declaration, Node, children};
use crate::semantics::facts::{ExprId, Form, Reach, Space, UNKNOWN};
use crate::semantics::lang::Walk;

impl Reader<'_> {
    /// Reads a call in a class's body if it is one of Rails's, and returns whether it is.
    pub fn rails_directive(&mut self, call: Node, name: &str, arguments: &[Node]) -> bool {
        let [first, rest @ ..] = arguments else { return false };
        if first.kind() != "simple_symbol" {
            return false;
        }
        match (name, rest) {
            ("belongs_to" | "has_one", _) => {
                let value = self.associated_instance(*first, rest);
                self.attribute(call, *first, ACCESSOR, Attribute { value, is_required: false });
            }
            ("has_many" | "has_and_belongs_to_many" | "attribute", _) => {
                self.attribute(call, *first, ACCESSOR, Attribute::default())
            }
            ("scope", &[body]) if body.kind() != "pair" => {
                self.scope(call, *first, body);
                return true;
            }
            ("class_attribute" | "cattr_accessor" | "mattr_accessor" | "thread_mattr_accessor", _) => {
                self.attributes(call, ACCESSOR);
                self.visit_field(call, "block");
                return true;
            }
            ("delegate", _) => {
                self.delegate(arguments);
                self.visit(*first);
            }
            _ => return false,
        }
        for &option in rest {
            self.visit(option);
        }
        self.visit_field(call, "block");
        true
    }

    /// What `belongs_to :line_item` gives: a `LineItem`, unless its options name another class or leave it open.
    fn associated_instance(&mut self, name: Node, options: &[Node]) -> ExprId {
        let class_name = match option(options, "class_name") {
            Some(option) => option.field("value").and_then(literal).map(str::to_owned),
            None if option(options, "polymorphic").is_some() || option(options, "through").is_some() => None,
            None => literal(name).map(camel_case),
        };
        let Some(class_name) = class_name else { return UNKNOWN };
        let mut names = class_name.trim_start_matches(':').split("::");
        let mut class = self.out.lookup(names.next().unwrap_or(""), CONSTANT);
        for name in names {
            class = self.out.member(class, name, CONSTANT);
        }
        let instance = self.out.instance(class);
        self.known_instance(instance)
    }

    /// Reads a string by which Rails looks something up: the action `"carts#show"`, or the constant `"Shop::Cart"`.
    pub fn name_in_string(&mut self, string: Node) {
        let Some(text) = literal(string) else { return };
        if !text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_/#:".contains(letter)) {
            return;
        }
        let names_class =
            string.field_name() == "value" && string.parent().is_some_and(|pair| pair.text_of("key") == "class_name");
        if let Some((controller, action)) = text.split_once('#')
            && controller.starts_with(char::is_lowercase)
        {
            self.out.mention(action, string);
        } else if names_class || (text.starts_with(char::is_uppercase) && text.contains("::")) {
            for constant in text.split("::") {
                self.out.mention(constant, string);
            }
        }
    }

    /// Reads `delegate :name, :email, to: :author`, after which those names mean the author's methods.
    fn delegate(&mut self, arguments: &[Node]) {
        let target = option(arguments, "to").and_then(|option| option.field("value")).and_then(literal);
        if option(arguments, "prefix").is_some() {
            return;
        }
        let Some(target) = target else { return };
        let this = self.out.receiver(self.place.class);
        let target = match target.strip_prefix('@') {
            Some(variable) => self.out.member(this, variable, VARIABLE),
            None => self.out.implicit_call(this, target),
        };
        for name in arguments.iter().copied().filter_map(literal) {
            let method = self.out.member(target, name, Space::CALL);
            self.out.bind(name, Space::CALL, method);
        }
    }

    /// Reads `scope :recent, -> { … }`, which defines a method of the class.
    fn scope(&mut self, call: Node, symbol: Node, body: Node) {
        let name = literal(symbol).unwrap_or("");
        self.out.define_symbol(name, Space::CALL, self.out.next_symbol(), Reach::Both);
        let open = self.out.open(Declaration {
            name,
            name_node: Some(symbol),
            form: Form::Static,
            body: body.field("body").or(Some(body)),
            ..declaration(Kind::Method, call)
        });
        if body.kind() == "lambda" {
            for param in children(body.field("parameters")) {
                self.parameter(param);
            }
            self.visit_field(body, "body");
        } else {
            self.out.param("*", ParamKind::Variadic, None, None, UNKNOWN);
            self.visit(body);
        }
        self.out.close(open);
    }
}

/// Whether the symbols that are passed to `name` in a class's body name methods of its instances.
pub fn takes_methods(name: &str) -> bool {
    let name = name.trim_start_matches("skip_").trim_start_matches("prepend_");
    let is_callback = ["before_", "after_", "around_"].iter().any(|prefix| name.starts_with(prefix));
    is_callback || matches!(name, "validate" | "validates" | "helper_method")
}

/// The `key: value` among the arguments of a call.
fn option<'t>(arguments: &[Node<'t>], key: &str) -> Option<Node<'t>> {
    arguments.iter().copied().find(|argument| argument.text_of("key").trim_start_matches(':') == key)
}

fn camel_case(name: &str) -> String {
    let mut camel = String::new();
    for word in name.split('_') {
        let mut letters = word.chars();
        camel.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        camel.extend(letters);
    }
    camel
}
