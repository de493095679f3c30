//! Knows the classes whose fields Python or a library makes something of: dataclasses and their like, named tuples,
//! typed dictionaries and enums. It also reads those that a call makes, such as `namedtuple("Point", "x y")`.
//!
//! Invariant: a field is required only if this file shows that it is. The flavor of a base in another file is not known.

use super::definitions::{decorators, visibility};
use super::{Reader, keyword_value, last_name, string_text};
use crate::base::kinds::Kind;
use crate::semantics::extract::{Claim, Declaration, Members, Node, children};
use crate::semantics::facts::{Reach, Space, UNKNOWN, special};
use crate::semantics::lang::Walk;

/// What a class makes of the attributes in its body.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Flavor {
    #[default]
    Plain,
    /// A dataclass or a class of attrs. A subclass is one only if it is decorated too.
    Decorated,
    /// A model of pydantic or the like, as are all its subclasses.
    Model,
    NamedTuple,
    TypedDict {
        is_total: bool,
    },
    Enum,
}

impl Flavor {
    /// The flavor that a base gives by its name alone.
    pub fn of_base(name: &str) -> Self {
        match name {
            "NamedTuple" | "namedtuple" => Self::NamedTuple,
            "TypedDict" => Self::TypedDict { is_total: true },
            "Flag" | "IntFlag" | "TextChoices" | "IntegerChoices" => Self::Enum,
            "SQLModel" | "Struct" | "RootModel" | "GenericModel" => Self::Model,
            _ if name.ends_with("Enum") => Self::Enum,
            _ if name.ends_with("BaseModel") => Self::Model,
            _ => Self::Plain,
        }
    }

    /// The flavor of the class that a call such as `namedtuple("Point", "x y")` makes, if it is such a call.
    pub fn of_call(call: Node) -> Option<Self> {
        if call.kind() != "call" {
            return None;
        }
        let arguments = call.field("arguments")?;
        string_text(arguments.first()?)?;
        let name = last_name(call);
        let flavor = Self::of_base(name).with_options(Some(arguments));
        // Database libraries have column types called `Enum`, whose arguments are all values.
        let is_named_alike = call.parent().is_some_and(|parent| {
            parent.kind() == "argument_list" || arguments.first().and_then(string_text) == Some(parent.text_of("left"))
        });
        match flavor {
            Self::NamedTuple | Self::TypedDict { .. } => Some(flavor),
            Self::Enum if is_named_alike => Some(flavor),
            _ => None,
        }
    }

    /// Each typed dictionary says for itself whether its own keys are required.
    fn with_options(self, arguments: Option<Node>) -> Self {
        match self {
            Self::TypedDict { .. } => Self::TypedDict { is_total: !is_false(keyword_value(arguments, "total")) },
            _ => self,
        }
    }

    /// An enum's attributes are its variants, but for those with reserved names and those that are no plain values.
    pub fn kind_of_member(self, name: &str, value: Option<Node>) -> Kind {
        let is_reserved = name.starts_with("__") || (name.starts_with('_') && name.ends_with('_'));
        let is_excluded = value.is_some_and(|value| {
            value.kind() == "lambda" || matches!(last_name(value), "nonmember" | "property" | "staticmethod")
        });
        if self == Self::Enum && !is_reserved && !is_excluded { Kind::Variant } else { Kind::Field }
    }

    /// Whether code that makes an instance must give a value to the attribute that is declared like this.
    pub fn requires(self, name: &str, annotation: Option<Node>, default: Option<Node>) -> bool {
        let written = annotation.map_or("", Node::text);
        match self {
            Self::Plain | Self::Enum => false,
            Self::TypedDict { is_total } => {
                !written.contains("NotRequired[") && (is_total || written.contains("Required["))
            }
            Self::NamedTuple => annotation.is_some() && default.is_none(),
            Self::Model if name.starts_with('_') => false,
            Self::Decorated | Self::Model => {
                let is_no_field = written.contains("ClassVar") || written.ends_with("KW_ONLY");
                // pydantic finds a default in `Annotated[int, Field(default=0)]` too.
                if is_no_field || written.contains("default=") || written.contains("default_factory=") {
                    return false;
                }
                default.map_or(annotation.is_some(), gives_no_default)
            }
        }
    }
}

/// Whether a field's value only describes the field, as `field(repr=False)` and `Field(..., gt=0)` do.
fn gives_no_default(value: Node) -> bool {
    if value.kind() != "call" || !matches!(last_name(value), "field" | "Field" | "ib" | "attrib") {
        return value.kind() == "ellipsis";
    }
    children(value.field("arguments")).all(|argument| match argument.text_of("name") {
        "default" => argument.text_of("value") == "...",
        "default_factory" | "factory" => false,
        "init" => !is_false(argument.field("value")),
        "" => argument.kind() == "ellipsis",
        _ => true,
    })
}

fn is_false(value: Option<Node>) -> bool {
    value.is_some_and(|value| value.kind() == "false")
}

/// Whether a decorator writes an `__init__` that takes the fields of its class.
pub fn writes_constructor(decorator: Node) -> bool {
    is_record_decorator(last_name(decorator), decorator.text())
        && !is_false(keyword_value(decorator.first().and_then(|call| call.field("arguments")), "init"))
}

/// Whether a decorator, of which `name` is the last name, is that of a dataclass or of attrs.
pub fn is_record_decorator(name: &str, written: &str) -> bool {
    match name {
        "dataclass" | "define" | "frozen" | "mutable" | "attrs" => true,
        "s" => written.starts_with("@attr."),
        _ => false,
    }
}

/// One field in the arguments of a call that makes a class.
struct Listed<'t> {
    name: &'t str,
    /// The node that lists it, which can be a string with several names.
    node: Node<'t>,
    /// Its type, or in an enum its value.
    detail: Option<Node<'t>>,
}

/// Lists the fields of `"x y"`, `["x", "y"]`, `[("x", int)]` and `{"x": int}`.
fn listed_fields(list: Node) -> Vec<Listed> {
    if let Some(names) = string_text(list) {
        let names = names.split(|letter: char| letter == ',' || letter.is_whitespace());
        return names.filter(|name| !name.is_empty()).map(|name| Listed { name, node: list, detail: None }).collect();
    }
    let mut fields = Vec::new();
    if matches!(list.kind(), "list" | "tuple" | "dictionary") {
        for node in list.children() {
            if let Some(name) = string_text(node) {
                fields.push(Listed { name, node, detail: None });
            } else if let Some(name) = node.first().and_then(string_text) {
                fields.push(Listed { name, node, detail: node.children().nth(1) });
            }
        }
    }
    fields
}

impl Reader<'_> {
    /// The flavor of the `class` at `node`. `outer` is that node with its decorators.
    pub fn flavor(&mut self, node: Node, outer: Node) -> Flavor {
        if decorators(outer).any(writes_constructor) {
            return Flavor::Decorated;
        }
        let bases = node.field("superclasses");
        for base in children(bases) {
            let in_this_file = self.out.symbol_bound_here(base.text()).and_then(|class| self.classes.get(&class));
            let flavor = match in_this_file {
                Some(class) if matches!(class.flavor, Flavor::Decorated | Flavor::NamedTuple) => Flavor::Plain,
                Some(class) if class.flavor != Flavor::Plain => class.flavor,
                Some(_) if !base.text().ends_with("Enum") => Flavor::Plain,
                _ => Flavor::of_base(last_name(base)),
            };
            if flavor != Flavor::Plain {
                return flavor.with_options(bases);
            }
        }
        Flavor::Plain
    }

    /// Starts the body of the open class.
    pub fn enter_class(&mut self, flavor: Flavor, body: Option<Node>) {
        self.out.enter_members(Members::SeenByBody);
        self.survey_class(flavor, body);
        if matches!(flavor, Flavor::TypedDict { .. }) {
            self.out.add_member(self.out.current(), special::KEYED, Space::ANY, UNKNOWN, Reach::Both);
        }
    }

    /// Declares the fields that `call` lists as those of the open class.
    pub fn fields_of_call(&mut self, flavor: Flavor, call: Node) {
        let arguments = call.field("arguments");
        let Some(list) = children(arguments).nth(1) else { return };
        let list = list.field("value").unwrap_or(list);
        let fields = listed_fields(list);
        if fields.is_empty() {
            self.visit(list);
        }
        // The defaults belong to the last fields. If they cannot be counted, any field may have one.
        let default_count = keyword_value(arguments, "defaults").map_or(0, |defaults| match defaults.kind() {
            "list" | "tuple" => defaults.children().count(),
            _ => fields.len(),
        });
        for (position, field) in fields.iter().enumerate() {
            let is_required = match flavor {
                Flavor::NamedTuple => position + default_count < fields.len(),
                _ => flavor.requires(field.name, field.detail, None),
            };
            self.listed_field(flavor, field, is_required);
            if flavor == Flavor::NamedTuple {
                self.bind_position(position, field.name);
            }
        }
    }

    fn listed_field(&mut self, flavor: Flavor, field: &Listed, is_required: bool) {
        let class = self.out.current();
        let name = self.out.name(field.name);
        let symbol = self.out.next_symbol();
        self.class_mut(class).fields.insert(name, symbol);

        let kind = flavor.kind_of_member(field.name, None);
        let annotation = if flavor == Flavor::Enum { None } else { field.detail };
        let declaration = Declaration {
            name: field.name,
            name_node: field.node.first(),
            visibility: visibility(field.name),
            ..Declaration::new(kind, field.node)
        };
        let open = self.out.open_field(declaration, Space::ANY, annotation);
        let value = match annotation {
            Some(annotation) => self.annotation(annotation),
            None if kind == Kind::Variant => self.out.instance_of(class),
            None => UNKNOWN,
        };
        self.out.yields(value, annotation);
        let definition = self.out.definition();
        definition.required = is_required;
        if field.detail.is_none() {
            // A change to another name in the same string is no change to this field.
            definition.signature = field.name.to_owned();
            definition.interface = 0;
        }
        self.out.close(open);
        // The order of the fields matters to callers, and only the class's own hash can show it.
        field.node.claim(Claim::None);
    }

    /// Makes a field of the open named tuple reachable by its position too, as unpacking needs.
    pub fn bind_position(&mut self, position: usize, name: &str) {
        let class = self.out.current();
        let instance = self.out.receiver(class);
        let field = self.out.member(instance, name, Space::ANY);
        self.out.add_member(class, &position.to_string(), Space::VALUE, field, Reach::Both);
    }
}
