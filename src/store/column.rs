//! Converts between Rust values and Arrow columns.
//!
//! Invariant: only signed integers are stored, since Spark has no unsigned ones. An unsigned number keeps its bits.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BinaryArray, BooleanArray, ListArray, PrimitiveArray, StringArray, StringBuilder,
    StructArray,
};
use arrow::buffer::OffsetBuffer;
use arrow::datatypes::{DataType, Field, Fields, Float64Type, Int32Type, Int64Type};
use strum::VariantNames;

use crate::base::ids::{FilePath, SymbolId};
use crate::base::kinds::{
    Doubt, Ecosystem, EdgeKind, Evidence, FileStatus, ItemType, Kind, Level, LinkState, MemoryType, Param, ParamKind,
    Problem, Provenance, Reason, Visibility, Wire,
};

/// A type that a column of a table can hold.
pub trait Column: Sized + 'static {
    const NULLABLE: bool = false;
    /// The values allowed, for a column that holds a closed set of words.
    #[cfg_attr(not(test), expect(dead_code, reason = "read by the schema drift test"))]
    const WORDS: &'static [&'static str] = &[];

    fn data_type() -> DataType;
    fn encode<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef;
    /// Gives `None` if the array does not hold this type.
    fn decode(array: &dyn Array) -> Option<Vec<Self>>;

    /// Calls `visit` if this value is a symbol id.
    fn visit_id(&mut self, _visit: &mut impl FnMut(&mut SymbolId)) {}

    fn field(name: &str) -> Field {
        Field::new(name, Self::data_type(), Self::NULLABLE)
    }
}

/// Bytes, as opposed to a list of numbers.
#[derive(Debug, Clone, PartialEq)]
pub struct Binary(pub Vec<u8>);

/// Stores a number as the Arrow type of the same width.
macro_rules! number_columns {
    ($($rust:ty => $arrow:ident, $data_type:ident;)*) => {$(
        impl Column for $rust {
            fn data_type() -> DataType {
                DataType::$data_type
            }
            fn encode<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef {
                Arc::new(PrimitiveArray::<$arrow>::from_iter_values(values.map(|&value| value as _)))
            }
            fn decode(array: &dyn Array) -> Option<Vec<Self>> {
                Some(array.as_primitive_opt::<$arrow>()?.values().iter().map(|&value| value as _).collect())
            }
        }
    )*};
}

number_columns! {
    u32 => Int32Type, Int32;
    u64 => Int64Type, Int64;
    f64 => Float64Type, Float64;
}

/// Stores a type, and its `Option`, as text. A line gives the type, its [`Column::WORDS`], the function that spells a
/// value, and perhaps one more method. The text is read back with `FromStr`.
macro_rules! text_columns {
    ($($rust:ty, $words:expr, $text:expr $(, $method:item)?;)*) => {$(
        impl Column for $rust {
            const WORDS: &'static [&'static str] = $words;
            $($method)?
            fn data_type() -> DataType {
                DataType::Utf8
            }
            fn encode<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef {
                let texts: Vec<&str> = values.map($text).collect();
                let mut column = StringBuilder::with_capacity(texts.len(), texts.iter().map(|text| text.len()).sum());
                for text in texts {
                    column.append_value(text);
                }
                Arc::new(column.finish())
            }
            fn decode(array: &dyn Array) -> Option<Vec<Self>> {
                array.as_string_opt::<i32>()?.iter().map(|text| text?.parse().ok()).collect()
            }
        }

        impl Column for Option<$rust> {
            const NULLABLE: bool = true;
            const WORDS: &'static [&'static str] = $words;
            fn visit_id(&mut self, visit: &mut impl FnMut(&mut SymbolId)) {
                if let Some(value) = self {
                    value.visit_id(visit);
                }
            }
            fn data_type() -> DataType {
                DataType::Utf8
            }
            fn encode<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef {
                let texts: Vec<Option<&str>> = values.map(|value| value.as_ref().map($text)).collect();
                Arc::new(StringArray::from(texts))
            }
            fn decode(array: &dyn Array) -> Option<Vec<Self>> {
                let mut values = Vec::with_capacity(array.len());
                for text in array.as_string_opt::<i32>()? {
                    values.push(match text {
                        Some(text) => Some(text.parse().ok()?),
                        None => None,
                    });
                }
                Some(values)
            }
        }
    )*};
}

text_columns! {
    String, &[], String::as_str;
    FilePath, &[], FilePath::as_str;
    SymbolId, &[], SymbolId::as_str, fn visit_id(&mut self, visit: &mut impl FnMut(&mut SymbolId)) { visit(self) };
    Kind, Kind::VARIANTS, Into::into;
    Visibility, Visibility::VARIANTS, Into::into;
    ParamKind, ParamKind::VARIANTS, Into::into;
    EdgeKind, EdgeKind::VARIANTS, Into::into;
    Doubt, Doubt::VARIANTS, Into::into;
    Provenance, Provenance::VARIANTS, Into::into;
    Ecosystem, Ecosystem::VARIANTS, Into::into;
    Evidence, Evidence::VARIANTS, Into::into;
    FileStatus, FileStatus::VARIANTS, Into::into;
    Reason, Reason::VARIANTS, Into::into;
    Wire, Wire::VARIANTS, Into::into;
    ItemType, ItemType::VARIANTS, Into::into;
    Level, Level::VARIANTS, Into::into;
    Problem, Problem::VARIANTS, Into::into;
    MemoryType, MemoryType::VARIANTS, Into::into;
    LinkState, LinkState::VARIANTS, Into::into;
}

impl Column for bool {
    fn data_type() -> DataType {
        DataType::Boolean
    }
    fn encode<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef {
        Arc::new(BooleanArray::from(values.copied().collect::<Vec<_>>()))
    }
    fn decode(array: &dyn Array) -> Option<Vec<Self>> {
        array.as_boolean_opt()?.iter().collect()
    }
}

impl Column for Binary {
    fn data_type() -> DataType {
        DataType::Binary
    }
    fn encode<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef {
        Arc::new(BinaryArray::from_vec(values.map(|bytes| bytes.0.as_slice()).collect()))
    }
    fn decode(array: &dyn Array) -> Option<Vec<Self>> {
        array.as_binary_opt::<i32>()?.iter().map(|bytes| Some(Self(bytes?.to_vec()))).collect()
    }
}

/// The Parquet specification's name for the items of a list.
const LIST_ITEM: &str = "element";

impl<T: Column> Column for Vec<T> {
    fn data_type() -> DataType {
        DataType::List(T::field(LIST_ITEM).into())
    }
    fn encode<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef {
        let lists: Vec<&Self> = values.collect();
        let offsets = OffsetBuffer::from_lengths(lists.iter().map(|list| list.len()));
        let items = T::encode(lists.into_iter().flatten());
        Arc::new(ListArray::new(T::field(LIST_ITEM).into(), offsets, items, None))
    }
    fn decode(array: &dyn Array) -> Option<Vec<Self>> {
        let lists = array.as_list_opt::<i32>()?;
        // The items of all the lists lie in one array, of which a slice may not use the start.
        let first_item = lists.offsets()[0] as usize;
        let mut items = T::decode(lists.values())?.into_iter().skip(first_item);
        Some(lists.offsets().lengths().map(|length| items.by_ref().take(length).collect()).collect())
    }
}

fn param_fields() -> Fields {
    let optional = Option::<String>::field;
    vec![String::field("name"), optional("type"), optional("default"), ParamKind::field("kind")].into()
}

impl Column for Param {
    fn data_type() -> DataType {
        DataType::Struct(param_fields())
    }
    fn encode<'a>(values: impl Iterator<Item = &'a Self>) -> ArrayRef {
        let params: Vec<&Self> = values.collect();
        let columns = vec![
            Column::encode(params.iter().map(|param| &param.name)),
            Column::encode(params.iter().map(|param| &param.annotation)),
            Column::encode(params.iter().map(|param| &param.default)),
            Column::encode(params.iter().map(|param| &param.kind)),
        ];
        Arc::new(StructArray::new(param_fields(), columns, None))
    }
    fn decode(array: &dyn Array) -> Option<Vec<Self>> {
        let [names, annotations, defaults, kinds] = array.as_struct_opt()?.columns() else {
            return None;
        };
        let names = String::decode(names)?;
        let mut annotations = Option::<String>::decode(annotations)?.into_iter();
        let mut defaults = Option::<String>::decode(defaults)?.into_iter();
        let mut kinds = ParamKind::decode(kinds)?.into_iter();
        let mut params = Vec::with_capacity(names.len());
        for name in names {
            params.push(Self { name, annotation: annotations.next()?, default: defaults.next()?, kind: kinds.next()? });
        }
        Some(params)
    }
}
