//! Knows GetIt, a locator that gives the service of the type that it is asked for.

use crate::semantics::frameworks::{Framework, Stub};

const STUB: &str = "
class GetIt {
  static GetIt get instance;
  static GetIt get I;
  static GetIt asNewInstance();
  T call<T>();
  T get<T>();
  T maybeGet<T>();
  Future<T> getAsync<T>();
  Iterable<T> getAll<T>();
}
";

pub static GET_IT: Framework = Framework {
    stub: Some(Stub { globals: "GetIt", ..Stub::new(STUB) }),
    ..Framework::new("get_it", "package:get_it", "get_it")
};
