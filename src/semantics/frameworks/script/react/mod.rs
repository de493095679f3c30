//! Knows React and Preact: the components that wrap others, and what a context's provider gives to its consumers.

use super::objects::{self, bare, holder};
use crate::base::kinds::Kind;
use crate::semantics::extract::Node;
use crate::semantics::facts::{ExprId, Reach, Space, UNKNOWN, special};
use crate::semantics::frameworks::reading::{Hooks, Host, ReadCall};
use crate::semantics::frameworks::syntax::Call;
use crate::semantics::frameworks::{Declared, Framework, Stub, is_among};

/// React's types are global, and so is all of it in a page that loads it with a tag.
const GLOBALS: &str = "FC VFC FunctionComponent ComponentType PropsWithChildren PropsWithoutRef PropsWithRef Component \
    PureComponent Dispatch SetStateAction RefObject MutableRefObject Context memo forwardRef lazy useCallback useMemo \
    useState useReducer useRef createContext useContext";
const LIFECYCLE: &str = "render componentDidMount componentDidUpdate componentWillUnmount componentDidCatch \
    shouldComponentUpdate getSnapshotBeforeUpdate getDerivedStateFromProps getDerivedStateFromError getChildContext \
    componentWillMount componentWillReceiveProps componentWillUpdate";
/// How the tags of providers end. Since React 19, a context is its own provider.
const PROVIDER_ENDINGS: [&str; 3] = ["Provider", "Context", "Ctx"];

pub static REACT: Framework = Framework {
    // JSX needs no import.
    is_ambient: true,
    stub: Some(Stub { globals: GLOBALS, ..Stub::new(include_str!("react.stub")) }),
    hooks: Hooks { call, type_argument, attribute, ..Hooks::NONE },
    calls,
    ..Framework::new("React", "react preact mobx-react mobx-react-lite", "react preact")
};

/// This and the next are apart from React, because each has a default export of its own.
pub static NEXT_DYNAMIC: Framework = Framework {
    stub: Some(Stub::new(include_str!("dynamic.stub"))),
    hooks: Hooks { call: dynamic, ..Hooks::NONE },
    ..Framework::new("next/dynamic", "next/dynamic @loadable/component", "")
};

pub static STYLED: Framework = Framework {
    stub: Some(Stub::new(include_str!("styled.stub"))),
    ..Framework::new("styled-components", "styled-components @emotion/styled", "styled-components @emotion/styled")
};

/// The function in `useCallback(function, dependencies)`, which is as good as declared where that call stands.
pub fn remembered_callback(value: Node) -> Option<Node> {
    let call = Call::of(value)?;
    if !matches!(call.name, "useCallback" | "useEffectEvent") {
        return None;
    }
    call.argument(0).filter(|&function| objects::is_function(function))
}

/// Whether `argument` is the list by which a hook knows when to run again.
pub fn is_list_of_dependencies(callee: &str, argument: Node) -> bool {
    let is_hook = callee.strip_prefix("use").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    is_hook && argument.kind() == "array"
}

/// Gives `Row` for `memo(Row)`.
pub fn wrapped_component<'t>(host: &dyn Host, call: Node<'t>) -> Option<Node<'t>> {
    if !matches!(export(host, call.field("function")?)?, "memo" | "forwardRef" | "observer") {
        return None;
    }
    call.field("arguments")?.first().map(bare)
}

/// Whether the type with this name stands for the props of its argument.
pub fn is_props_operator(host: &dyn Host, name: Node) -> bool {
    export(host, name).is_some_and(|export| export.starts_with("ComponentProps"))
}

fn export<'a>(host: &'a dyn Host, name: Node<'a>) -> Option<&'a str> {
    host.exported_name(name).or_else(|| name.text().strip_prefix("React."))
}

fn call(host: &mut dyn Host, call: &ReadCall) -> Option<ExprId> {
    let first = *call.values.first()?;
    match export(host, call.node.field("function")?)? {
        "memo" | "forwardRef" | "observer" => render_in_turn(host, call.node, first),
        "lazy" => render_loaded(host, call),
        "useImperativeHandle" => {
            let handle = host.out().member(first, "current", Space::TERM);
            objects::provide_written(host, handle, *call.arguments.get(1)?, UNKNOWN);
        }
        _ => {}
    }
    None
}

fn dynamic(host: &mut dyn Host, call: &ReadCall) -> Option<ExprId> {
    let callee = call.node.field("function")?;
    if callee.is_leaf() && host.exported_name(callee) == Some("default") {
        render_loaded(host, call);
    }
    None
}

/// The stub of a function that loads a component says that it gives that very component.
fn render_loaded(host: &mut dyn Host, call: &ReadCall) {
    if call.arguments.first().is_some_and(|&load| objects::is_function(load)) {
        let component = host.last_result();
        render_in_turn(host, call.node, component);
    }
}

/// Notes that rendering the open constant renders `component`, if `call` is that constant's value.
fn render_in_turn(host: &mut dyn Host, call: Node, component: ExprId) {
    let out = host.out();
    let Some(holder) = holder(call) else { return };
    let definition = out.definition();
    let is_its_value = match holder.kind() {
        "variable_declarator" => holder.text_of("name") == definition.name,
        kind => kind == "export_statement",
    };
    if is_its_value && definition.kind == Kind::Constant {
        out.add_member(out.current(), special::CALL, Space::CALL, component, Reach::Both);
    }
}

/// A context whose default value says nothing of its type has whatever its providers give it.
fn type_argument(host: &mut dyn Host, call: Node) -> Option<ExprId> {
    if export(host, call.field("function")?)? != "createContext" {
        return None;
    }
    let Some(default) = call.field("arguments")?.first() else {
        return Some(objects::open_to_providers(host.out(), call));
    };
    let says_nothing = match default.kind() {
        "null" | "undefined" => true,
        "object" => default.children().all(|entry| !objects::is_function(entry.field("value").unwrap_or(entry))),
        _ => default.text().ends_with(" as any"),
    };
    if says_nothing { Some(objects::open_to_providers(host.out(), call)) } else { None }
}

/// Reads the `value` of `<Session.Provider value={…}>`.
fn attribute(host: &mut dyn Host, attribute: Node, component: ExprId, value: ExprId) {
    if attribute.first().is_none_or(|name| name.text() != "value") {
        return;
    }
    let tag = attribute.parent().map_or("", |element| element.text_of("name"));
    if !PROVIDER_ENDINGS.iter().any(|ending| tag.ends_with(ending)) {
        return;
    }
    let provided = host.out().member(component, "_provided", Space::TERM);
    objects::provide_written(host, provided, attribute.children().last().unwrap_or(attribute), value);
}

fn calls(symbol: &Declared) -> bool {
    symbol.kind == Kind::Method
        && is_among(LIFECYCLE, symbol.name.trim_start_matches("UNSAFE_"))
        && symbol.file.contains("Component")
}
