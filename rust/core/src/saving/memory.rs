//! An ability's memory, in Godot's `var_to_bytes` encoding: checked before the engine is given it,
//! and spelled out for JSON.

use serde::{Deserialize, Serialize};

use super::MAX_LEVELS;

/// Each level of a memory is three of JSON, so deeper ones stay encoded to keep within its limit.
const SPELLED_LEVELS: usize = 6;

// `Variant.Type`.
const NIL: u32 = 0;
const BOOL: u32 = 1;
const INT: u32 = 2;
const FLOAT: u32 = 3;
const STRING: u32 = 4;
const VECTOR2: u32 = 5;
const VECTOR3: u32 = 9;
const STRING_NAME: u32 = 21;
const NODE_PATH: u32 = 22;
const DICTIONARY: u32 = 27;
const ARRAY: u32 = 28;
const PACKED_STRINGS: u32 = 34;
const TYPE_COUNT: u32 = 39;
/// In a header: the numbers are 64 bits wide.
const WIDE: u32 = 1 << 16;
const TOP_BIT: u32 = 1 << 31;

const MALFORMED: &str = "its bytes are malformed";

type Outcome<T> = Result<T, &'static str>;

/// A value under the name of its GDScript type, which JSON alone would lose.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    #[serde(rename = "null")]
    Nil,
    #[serde(rename = "bool")]
    Bool(bool),
    #[serde(rename = "int")]
    Int(i64),
    #[serde(rename = "float")]
    Float(f64),
    String(String),
    StringName(String),
    Vector2([f32; 2]),
    Vector3([f32; 3]),
    Array(Vec<Value>),
    /// Keys and values, in their order.
    Dictionary(Vec<(Value, Value)>),
    /// Any other, in hexadecimal.
    #[serde(rename = "var_to_bytes", with = "hex")]
    Encoded(Vec<u8>),
}

/// Accepts only a dictionary of plain values, with no byte missing and none left over.
pub fn check(bytes: &[u8]) -> Outcome<()> {
    let mut reader = Reader(bytes);
    reader.skip(0)?;
    if !reader.0.is_empty() {
        return Err(MALFORMED);
    }
    if Reader(bytes).word()? & 0xff == DICTIONARY { Ok(()) } else { Err("it is not a Dictionary") }
}

impl Value {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Reader(bytes).value(0).unwrap_or_else(|_| Self::Encoded(bytes.to_vec()))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let words = |words: &[u32]| words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let wide = |kind: u32, bits: u64| words(&[kind | WIDE, bits as u32, (bits >> 32) as u32]);
        let with = |kind: u32, count: usize, parts: Vec<Vec<u8>>| {
            let mut bytes: Vec<u8> = words(&[kind, count as u32]);
            bytes.extend(parts.concat());
            bytes.resize(bytes.len().next_multiple_of(4), 0);
            bytes
        };
        match self {
            Self::Nil => words(&[NIL]),
            Self::Bool(on) => words(&[BOOL, u32::from(*on)]),
            Self::Int(n) if i32::try_from(*n).is_ok() => words(&[INT, *n as u32]),
            Self::Int(n) => wide(INT, *n as u64),
            Self::Float(x) if f64::from(*x as f32) == *x => words(&[FLOAT, (*x as f32).to_bits()]),
            Self::Float(x) => wide(FLOAT, x.to_bits()),
            Self::String(text) => with(STRING, text.len(), vec![text.clone().into()]),
            Self::StringName(text) => with(STRING_NAME, text.len(), vec![text.clone().into()]),
            Self::Vector2([x, y]) => words(&[VECTOR2, x.to_bits(), y.to_bits()]),
            Self::Vector3([x, y, z]) => words(&[VECTOR3, x.to_bits(), y.to_bits(), z.to_bits()]),
            Self::Array(items) => {
                with(ARRAY, items.len(), items.iter().map(Self::to_bytes).collect())
            }
            Self::Dictionary(entries) => {
                let parts =
                    entries.iter().flat_map(|(key, value)| [key.to_bytes(), value.to_bytes()]);
                with(DICTIONARY, entries.len(), parts.collect())
            }
            Self::Encoded(bytes) => bytes.clone(),
        }
    }

    /// JSON has no NaN and no infinity.
    fn is_finite(&self) -> bool {
        match self {
            Self::Float(x) => x.is_finite(),
            Self::Vector2(parts) => parts.iter().all(|x| x.is_finite()),
            Self::Vector3(parts) => parts.iter().all(|x| x.is_finite()),
            _ => true,
        }
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    /// Everything is padded to a whole number of words.
    fn bytes(&mut self, count: u64) -> Outcome<&'a [u8]> {
        let padded = usize::try_from(count.next_multiple_of(4)).or(Err(MALFORMED))?;
        let (taken, rest) = self.0.split_at_checked(padded).ok_or(MALFORMED)?;
        self.0 = rest;
        Ok(&taken[..count as usize])
    }

    fn word(&mut self) -> Outcome<u32> {
        self.bytes(4)?.try_into().map(u32::from_le_bytes).or(Err(MALFORMED))
    }

    fn long(&mut self) -> Outcome<u64> {
        Ok(u64::from(self.word()?) | u64::from(self.word()?) << 32)
    }

    fn real(&mut self) -> Outcome<f32> {
        self.word().map(f32::from_bits)
    }

    fn text(&mut self) -> Outcome<&'a str> {
        let length = self.word()?;
        str::from_utf8(self.bytes(length.into())?).or(Err(MALFORMED))
    }

    /// The type of a typed array's items, or of a typed dictionary's keys or values.
    fn skip_item_type(&mut self, kind: u32) -> Outcome<()> {
        match kind & 3 {
            0 => Ok(()),
            1 if self.word()? < TYPE_COUNT => Ok(()),
            1 => Err(MALFORMED),
            2 => self.text().map(drop),
            _ => Err("it names a script"),
        }
    }

    fn skip(&mut self, depth: usize) -> Outcome<()> {
        if depth > MAX_LEVELS {
            return Err("it is nested more than 32 levels deep");
        }
        let header = self.word()?;
        let real = if header & WIDE == 0 { 4 } else { 8 };
        let size = match header & 0xff {
            NIL => 0,
            BOOL => 4,
            INT | FLOAT => real,
            VECTOR2 => 2 * real,
            VECTOR3 => 3 * real,
            6 => 8,                       // Vector2i
            10 => 12,                     // Vector3i
            8 | 13 | 20 => 16,            // Rect2i, Vector4i, Color
            7 | 12 | 14 | 15 => 4 * real, // Rect2, Vector4, Plane, Quaternion
            11 | 16 => 6 * real,          // Transform2D, AABB
            17 => 9 * real,               // Basis
            18 => 12 * real,              // Transform3D
            19 => 16 * real,              // Projection
            23..=26 => return Err("it holds an object, a RID, a callable or a signal"),
            STRING | STRING_NAME => return self.text().map(drop),
            PACKED_STRINGS => return (0..self.word()?).try_for_each(|_| self.text().map(drop)),
            NODE_PATH => {
                let (names, subnames, absolute) = (self.word()?, self.word()?, self.word()?);
                if names & TOP_BIT == 0 || absolute > 1 {
                    return Err(MALFORMED);
                }
                let count = u64::from(names & !TOP_BIT) + u64::from(subnames);
                return (0..count).try_for_each(|_| self.text().map(drop));
            }
            kind @ (ARRAY | DICTIONARY) => {
                let sides = if kind == ARRAY { 1 } else { 2 };
                (0..sides).try_for_each(|side| self.skip_item_type(header >> (16 + 2 * side)))?;
                let count = (self.word()? & !TOP_BIT) * sides;
                return (0..count).try_for_each(|_| self.skip(depth + 1));
            }
            // Packed arrays: of bytes, 32-bit numbers, 64-bit numbers, vectors and colours.
            packed => {
                let item = match packed {
                    29 => 1,
                    30 | 32 => 4,
                    31 | 33 => 8,
                    35 => 2 * real,
                    36 => 3 * real,
                    37 => 16,
                    38 => 4 * real,
                    _ => return Err(MALFORMED),
                };
                item * u64::from(self.word()?)
            }
        };
        self.bytes(size).map(drop)
    }

    /// Reads one value. It stays encoded unless spelling it out would give the same bytes back.
    fn value(&mut self, depth: usize) -> Outcome<Value> {
        let start = self.0;
        self.skip(depth)?;
        let bytes = &start[..start.len() - self.0.len()];
        let spelled = Reader(bytes).spell(depth).ok();
        let faithful = spelled.filter(|value| value.is_finite() && value.to_bytes() == bytes);
        Ok(faithful.unwrap_or_else(|| Value::Encoded(bytes.to_vec())))
    }

    fn spell(&mut self, depth: usize) -> Outcome<Value> {
        Ok(match self.word()? {
            NIL => Value::Nil,
            BOOL => Value::Bool(self.word()? != 0),
            INT => Value::Int((self.word()? as i32).into()),
            FLOAT => Value::Float(self.real()?.into()),
            header if header == INT | WIDE => Value::Int(self.long()? as i64),
            header if header == FLOAT | WIDE => Value::Float(f64::from_bits(self.long()?)),
            STRING => Value::String(self.text()?.into()),
            STRING_NAME => Value::StringName(self.text()?.into()),
            VECTOR2 => Value::Vector2([self.real()?, self.real()?]),
            VECTOR3 => Value::Vector3([self.real()?, self.real()?, self.real()?]),
            ARRAY if depth < SPELLED_LEVELS => Value::Array(
                (0..self.word()?).map(|_| self.value(depth + 1)).collect::<Outcome<_>>()?,
            ),
            DICTIONARY if depth < SPELLED_LEVELS => {
                let count = self.word()?;
                let entry = |_| Ok((self.value(depth + 1)?, self.value(depth + 1)?));
                Value::Dictionary((0..count).map(entry).collect::<Outcome<_>>()?)
            }
            _ => return Err("it has no spelling"),
        })
    }
}
