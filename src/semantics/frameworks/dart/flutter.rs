//! Knows Flutter: the widget of a state, what its builders pass on, and what a build context looks up.

use crate::semantics::facts::ExprId;
use crate::semantics::frameworks::reading::{Hooks, Host, ReadCall};
use crate::semantics::frameworks::{Declared, Framework, Stub, is_among};

const STUB: &str = "
abstract class BuildContext {
  T read<T>();
  T watch<T>();
  R select<T, R>(R Function(T) selector);
  T dependOnInheritedWidgetOfExactType<T>();
  T findAncestorWidgetOfExactType<T>();
  T findAncestorStateOfType<T>();
}
abstract class State<T> {
  T get widget;
  BuildContext get context;
}
class GlobalKey<T> {
  T get currentState;
}
abstract class ValueListenable<T> {
  T get value;
}
class ValueNotifier<T> implements ValueListenable<T> {
  ValueNotifier(T value);
}
class AsyncSnapshot<T> {
  T get data;
  T get requireData;
}
class FutureBuilder<T> {
  FutureBuilder({Future<T> future, Object Function(BuildContext, AsyncSnapshot<T>) builder});
}
class StreamBuilder<T> {
  StreamBuilder({Stream<T> stream, Object Function(BuildContext, AsyncSnapshot<T>) builder});
}
class ValueListenableBuilder<T> {
  ValueListenableBuilder({ValueListenable<T> valueListenable, Object Function(BuildContext, T, Object) builder});
}
";

/// The methods that Flutter calls on widgets, states, painters and delegates.
const CALLBACKS: &str = "build createState initState dispose didChangeDependencies didUpdateWidget deactivate \
    reassemble updateShouldNotify paint shouldRepaint createRenderObject updateRenderObject didChangeAppLifecycleState";

pub static FLUTTER: Framework = Framework {
    stub: Some(Stub {
        globals: "BuildContext State GlobalKey ValueListenable ValueNotifier AsyncSnapshot FutureBuilder StreamBuilder \
            ValueListenableBuilder",
        ..Stub::new(STUB)
    }),
    hooks: Hooks { call: looked_up, ..Hooks::NONE },
    calls: |symbol: &Declared| !symbol.owner.is_empty() && is_among(CALLBACKS, symbol.name),
    ..Framework::new("flutter", "package:flutter package:flutter_bloc package:provider", "flutter")
};

/// `context.read<Cart>()` gives a `Cart` even in the builder of a widget that no stub declares, where nothing says
/// what `context` is.
fn looked_up(host: &mut dyn Host, call: &ReadCall) -> Option<ExprId> {
    if !matches!(call.name, "read" | "watch") || !call.arguments.is_empty() {
        return None;
    }
    let selector = call.node.parent()?.parent()?;
    if selector.preceding().nth(1)?.text() != "context" {
        return None;
    }
    Some(host.value(call.node.parent()?.child("type_arguments")?.first()?))
}
