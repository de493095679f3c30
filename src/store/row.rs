//! Says what a row of any table can do, and has the macro that declares the tables.
//!
//! Invariant: a row type's fields are its table's columns, with the same names and in the same order. A
//! later format only adds columns at the end.

use arrow::array::ArrayRef;
use arrow::datatypes::{Field, Schema};

use crate::base::ids::SymbolId;

/// One row of a table.
pub trait Row: Sized + Send {
    const TABLE: &'static str;
    const COLUMNS: &'static [&'static str];
    /// How many of the last columns a shard of an earlier format may lack.
    const ADDED_COLUMNS: usize;

    /// The value of the first column, by which the table is sorted.
    fn key(&self) -> &str;
    fn fields() -> Vec<Field>;
    fn encode(rows: &[Self]) -> Vec<ArrayRef>;
    /// Gives `None` if the columns are not those of this table.
    fn decode(columns: &[ArrayRef]) -> Option<Vec<Self>>;

    /// Calls `visit` with each symbol id in the row.
    fn visit_ids(&mut self, visit: &mut impl FnMut(&mut SymbolId));

    fn schema() -> Schema {
        Schema::new(Self::fields())
    }
}

/// Declares every table at once, each as `"name" => RowType { column: Type, … }`. It makes the row types, the list
/// `TABLES`, the macro `each_table!`, and for tests the description that `schemas/tables.json` is checked against.
/// A column that a later format added is written `column: Type = value`, with the value that earlier rows get.
/// It needs `ArrayRef`, `Field`, `Column`, `Row` and `SymbolId` in scope.
macro_rules! tables {
    ($(
        $(#[doc = $about:literal])*
        $table:literal => $row:ident {
            $($(#[doc = $doc:literal])* $column:ident: $type:ty $(= $earlier:expr)?,)*
        }
    )*) => {
        $(
            $(#[doc = $about])*
            #[derive(Debug, Clone, PartialEq)]
            pub struct $row {
                $($(#[doc = $doc])* pub $column: $type,)*
            }

            impl Row for $row {
                const TABLE: &'static str = $table;
                const COLUMNS: &'static [&'static str] = &[$(stringify!($column)),*];
                const ADDED_COLUMNS: usize = <[&str]>::len(&[$($(stringify!($earlier),)?)*]);

                fn key(&self) -> &str {
                    tables!(@first $(&self.$column),*)
                }
                fn visit_ids(&mut self, visit: &mut impl FnMut(&mut SymbolId)) {
                    $(self.$column.visit_id(visit);)*
                }
                fn fields() -> Vec<Field> {
                    vec![$(<$type>::field(stringify!($column))),*]
                }
                fn encode(rows: &[Self]) -> Vec<ArrayRef> {
                    vec![$(Column::encode(rows.iter().map(|row| &row.$column))),*]
                }
                fn decode(columns: &[ArrayRef]) -> Option<Vec<Self>> {
                    let mut arrays = columns.iter();
                    $(
                        let values = match arrays.next() {
                            Some(array) => <$type>::decode(array),
                            None => tables!(@absent columns[0].len() $(, $earlier)?),
                        };
                        let mut $column = values?.into_iter();
                    )*
                    (0..columns[0].len()).map(|_| Some(Self { $($column: $column.next()?),* })).collect()
                }
            }
        )*

        pub const TABLES: &[&str] = &[$($table),*];

        /// Calls a function that is generic over [`Row`] once for each table, and gives an array of the results.
        macro_rules! each_table {
            ($function:ident $arguments:tt) => {
                [$($function::<$crate::store::tables::$row> $arguments),*]
            };
        }
        pub(crate) use each_table;

        #[cfg(test)]
        pub fn describe() -> serde_json::Value {
            use super::schema_docs::{column, table};
            serde_json::json!({$(
                $table: table(
                    concat!($($about),*),
                    vec![$(column::<$type>(stringify!($column), concat!($($doc),*))),*],
                ),
            )*})
        }
    };
    (@absent $rows:expr) => { None };
    (@absent $rows:expr, $earlier:expr) => { Some(vec![$earlier; $rows]) };
    (@first $first:expr $(, $rest:expr)*) => { $first };
}
pub(super) use tables;
