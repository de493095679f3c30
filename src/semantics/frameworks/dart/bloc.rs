//! Knows Bloc: the state of a bloc or cubit, the events of its handlers, and what its widgets pass to their builders.

use crate::semantics::frameworks::{Framework, Stub};

const STUB: &str = "
abstract class BlocBase<S> {
  S get state;
  Stream<S> get stream;
}
abstract class Cubit<S> extends BlocBase<S> {}
abstract class Bloc<E, S> extends BlocBase<S> {
  void on<H>(void Function(H, Object) handler);
}
abstract class HydratedCubit<S> extends Cubit<S> {}
abstract class HydratedBloc<E, S> extends Bloc<E, S> {}
class BlocProvider {
  static T of<T>(Object context, {bool listen});
}
class RepositoryProvider {
  static T of<T>(Object context, {bool listen});
}
class BlocBuilder<B, S> {
  BlocBuilder({Object Function(BuildContext, S) builder, bool Function(S, S) buildWhen});
}
class BlocListener<B, S> {
  BlocListener({void Function(BuildContext, S) listener, bool Function(S, S) listenWhen});
}
class BlocConsumer<B, S> {
  BlocConsumer({
    Object Function(BuildContext, S) builder,
    void Function(BuildContext, S) listener,
    bool Function(S, S) buildWhen,
    bool Function(S, S) listenWhen,
  });
}
class BlocSelector<B, S, T> {
  BlocSelector({T Function(S) selector, Object Function(BuildContext, T) builder});
}
void blocTest<B, S>(String title, {B Function() build, void Function(B) act, void Function(B) verify});
";

pub static BLOC: Framework = Framework {
    stub: Some(Stub {
        globals: "BlocBase Cubit Bloc HydratedCubit HydratedBloc BlocProvider RepositoryProvider BlocBuilder \
            BlocListener BlocConsumer BlocSelector blocTest",
        ..Stub::new(STUB)
    }),
    ..Framework::new(
        "bloc",
        "package:bloc package:flutter_bloc package:hydrated_bloc package:bloc_test",
        "bloc flutter_bloc hydrated_bloc",
    )
};
