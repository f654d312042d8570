//! The types of values.

/// An arithmetic type, by representation. They are in the order of C's conversion ranks.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[allow(missing_docs, reason = "the names are Rust's own")]
pub enum Type {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
    LongDouble,
}

impl Type {
    /// The size of one value in memory.
    pub fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
            Self::LongDouble => 16,
        }
    }

    /// Whether it is a floating-point type.
    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64 | Self::LongDouble)
    }

    /// Whether it is a signed integer type.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// Whether compilers have vectors of it.
    pub fn has_vectors(self) -> bool {
        !matches!(self, Self::Bool | Self::LongDouble)
    }

    /// The type after C's integer promotions.
    pub fn promoted(self) -> Self {
        self.max(Self::I32)
    }

    /// The type after C's usual arithmetic conversions.
    pub fn common(self, other: Self) -> Self {
        self.max(other).promoted()
    }

    /// The unsigned type as wide as a signed one. Other types stay.
    pub fn unsigned(self) -> Self {
        match self {
            Self::I8 => Self::U8,
            Self::I16 => Self::U16,
            Self::I32 => Self::U32,
            Self::I64 => Self::U64,
            other => other,
        }
    }

    /// The signed integer type of the same size, or else the widest.
    pub fn same_size_signed(self) -> Self {
        [Self::I8, Self::I16, Self::I32]
            .into_iter()
            .find(|ty| ty.bytes() == self.bytes())
            .unwrap_or(Self::I64)
    }

    /// Its name in C, on a 64-bit Unix.
    pub fn c_name(self) -> &'static str {
        match self {
            Self::Bool => "_Bool",
            Self::I8 => "signed char",
            Self::U8 => "unsigned char",
            Self::I16 => "short",
            Self::U16 => "unsigned short",
            Self::I32 => "int",
            Self::U32 => "unsigned",
            Self::I64 => "long",
            Self::U64 => "unsigned long",
            Self::F32 => "float",
            Self::F64 => "double",
            Self::LongDouble => "long double",
        }
    }
}
