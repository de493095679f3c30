//! Tells a delta which checked exceptions are handled where a call stands, and which calls a `catch` is there for.
//!
//! Invariant: a lambda or an initializer may be allowed more exceptions than the code around it shows, so what is
//! unhandled there is never certain.

use super::Reader;
use super::completeness::has_annotation;
use crate::semantics::extract::{Node, children};
use crate::semantics::facts::{ExprId, Shape, Space};
use crate::semantics::link::ExceptionGroup;

/// No more handlers than this are looked at for one call.
const MAX_HANDLERS: usize = 64;

/// The exceptions of the standard library that projects most often throw, catch or extend.
pub const STANDARD: [ExceptionGroup; 13] = [
    ExceptionGroup::checked("", "Throwable"),
    ExceptionGroup::unchecked("Throwable", "Error"),
    ExceptionGroup::unchecked("Error", "AssertionError LinkageError OutOfMemoryError StackOverflowError"),
    ExceptionGroup::checked("Throwable", "Exception"),
    ExceptionGroup::unchecked("Exception", "RuntimeException"),
    ExceptionGroup::unchecked(
        "RuntimeException",
        "ArithmeticException ClassCastException ConcurrentModificationException IllegalArgumentException \
        IllegalStateException IndexOutOfBoundsException NoSuchElementException NullPointerException SecurityException \
        UncheckedIOException UnsupportedOperationException",
    ),
    ExceptionGroup::unchecked("IllegalArgumentException", "NumberFormatException"),
    ExceptionGroup::checked(
        "Exception",
        "CloneNotSupportedException ExecutionException GeneralSecurityException IOException InterruptedException \
        ParseException ParserConfigurationException ReflectiveOperationException SAXException SQLException \
        TimeoutException URISyntaxException XMLStreamException",
    ),
    ExceptionGroup::checked(
        "IOException",
        "EOFException FileNotFoundException FileSystemException InterruptedIOException MalformedURLException \
        ObjectStreamException RemoteException SocketException UnknownHostException UnsupportedEncodingException",
    ),
    ExceptionGroup::checked("FileSystemException", "FileAlreadyExistsException NoSuchFileException"),
    ExceptionGroup::checked("InterruptedIOException", "SocketTimeoutException"),
    ExceptionGroup::checked("GeneralSecurityException", "KeyException NoSuchAlgorithmException SignatureException"),
    ExceptionGroup::checked(
        "ReflectiveOperationException",
        "ClassNotFoundException IllegalAccessException InstantiationException InvocationTargetException \
        NoSuchFieldException NoSuchMethodException",
    ),
];

fn is_try(node: Node) -> bool {
    matches!(node.kind(), "try_statement" | "try_with_resources_statement")
}

/// The types that the clauses of a `try` catch.
fn caught_types(statement: Node) -> impl Iterator<Item = Node> {
    let clauses = statement.children().filter(|clause| clause.kind() == "catch_clause");
    clauses.flat_map(|clause| children(clause.first().and_then(|param| param.child("catch_type"))))
}

impl Reader<'_> {
    /// Demands that the exceptions of the `call` at `node` are handled, and gives the call back.
    pub fn demand_handling(&mut self, call: ExprId, node: Node) -> ExprId {
        if !self.out.is_checking() {
            return call;
        }
        self.calls.push((node.start(), call));
        let mut types = Vec::new();
        let mut is_certain = true;
        for inner in node.and_ancestors() {
            let Some(outer) = inner.parent() else { break };
            match outer.kind() {
                _ if is_try(outer) && matches!(inner.field_name(), "body" | "resources") => {
                    types.extend(caught_types(outer).take(MAX_HANDLERS));
                }
                "method_declaration" | "constructor_declaration" if has_annotation(outer, "SneakyThrows") => {
                    return call;
                }
                "method_declaration" | "constructor_declaration" | "compact_constructor_declaration" => {
                    types.extend(children(outer.child("throws")).take(MAX_HANDLERS));
                    break;
                }
                "static_initializer" => break,
                "lambda_expression" | "class_body" => {
                    is_certain = false;
                    break;
                }
                _ => {}
            }
        }
        let handled = types.into_iter().map(|name| self.out.dotted(name.text(), Space::TYPE)).collect();
        self.out.demand_shape(Shape::Handles { call, handled, is_certain }, node);
        call
    }

    /// Demands that the `try` before a `clause` that has just been reached can throw what the clause catches.
    pub fn demand_thrown(&mut self, clause: Node) {
        let statement = clause.parent().filter(|statement| statement.kind() == "try_statement");
        let Some(body) = statement.and_then(|statement| statement.field("body")) else { return };
        if !self.out.is_checking()
            || body.descendants().any(|part| matches!(part.kind(), "throw_statement" | "resource"))
        {
            return;
        }
        let since_start = self.calls.iter().rev().take_while(|(start, _)| *start >= body.start());
        let calls: Vec<ExprId> = since_start.filter(|(start, _)| *start < body.end()).map(|&(_, call)| call).collect();
        for name in children(clause.first().and_then(|param| param.child("catch_type"))) {
            let caught = self.out.dotted(name.text(), Space::TYPE);
            self.out.demand_shape(Shape::Catches { caught, calls: calls.clone() }, name);
        }
    }
}
