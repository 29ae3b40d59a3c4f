use std::fmt;

use super::Words;

/// A type that a command can take as an argument.
///
/// Numbers, `bool` and `String` take one word, [`Text`] takes the rest of the line, and an `Option`
/// may be left out.
pub trait Argument: Sized {
    /// Whether it takes the rest of the line instead of one word.
    const TAKES_REST: bool = false;

    /// Reads the argument, or says what was expected.
    fn parse(word: &str) -> Result<Self, String>;

    /// Its value when it is left out, if it may be.
    fn when_missing() -> Option<Self> {
        None
    }
}

/// The rest of a command's line, spaces and quotes included.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(pub String);

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Argument for Text {
    const TAKES_REST: bool = true;

    fn parse(text: &str) -> Result<Self, String> {
        Ok(Self(text.to_owned()))
    }
}

impl Argument for String {
    fn parse(word: &str) -> Result<Self, String> {
        Ok(word.to_owned())
    }
}

impl Argument for bool {
    fn parse(word: &str) -> Result<Self, String> {
        match word.to_ascii_lowercase().as_str() {
            "on" | "true" | "yes" => Ok(true),
            "off" | "false" | "no" => Ok(false),
            _ => Err("expected on or off".into()),
        }
    }
}

impl<T: Argument> Argument for Option<T> {
    const TAKES_REST: bool = T::TAKES_REST;

    fn parse(word: &str) -> Result<Self, String> {
        T::parse(word).map(Some)
    }

    fn when_missing() -> Option<Self> {
        Some(None)
    }
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        impl Argument for $integer {
            fn parse(word: &str) -> Result<Self, String> {
                let (min, max) = (Self::MIN, Self::MAX);
                word.parse().map_err(|_| format!("expected a whole number from {min} to {max}"))
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 i8 i16 i32 i64);

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl Argument for $float {
            /// Takes a decimal comma as well as a point.
            fn parse(word: &str) -> Result<Self, String> {
                let number = word.replace(',', ".").parse::<Self>().ok();
                number.filter(|number| number.is_finite()).ok_or("expected a number".into())
            }
        }
    )*};
}
floats!(f32 f64);

/// All `N` arguments of a command: `()`, one [`Argument`], or a tuple of up to five.
pub trait Arguments<const N: usize>: Sized {
    #[doc(hidden)]
    fn parse(words: &mut Words<'_>, names: [&str; N]) -> Result<Self, String>;

    #[doc(hidden)]
    fn usage(names: [&str; N]) -> String;
}

impl Arguments<0> for () {
    fn parse(_: &mut Words<'_>, []: [&str; 0]) -> Result<Self, String> {
        Ok(())
    }

    fn usage([]: [&str; 0]) -> String {
        String::new()
    }
}

impl<T: Argument> Arguments<1> for T {
    fn parse(words: &mut Words<'_>, [name]: [&str; 1]) -> Result<Self, String> {
        match if T::TAKES_REST {
            words.rest()
        } else {
            words.next()?
        } {
            Some(word) => T::parse(word).map_err(|problem| format!("{name} {word:?}: {problem}")),
            None => T::when_missing().ok_or_else(|| format!("{name} is missing")),
        }
    }

    fn usage([name]: [&str; 1]) -> String {
        let dots = if T::TAKES_REST { "..." } else { "" };
        match T::when_missing() {
            Some(_) => format!(" [{name}{dots}]"),
            None => format!(" <{name}{dots}>"),
        }
    }
}

macro_rules! tuple {
    ($count:literal: $($Type:ident $name:ident),*) => {
        impl<$($Type: Argument),*> Arguments<$count> for ($($Type),*) {
            fn parse(words: &mut Words<'_>, [$($name),*]: [&str; $count]) -> Result<Self, String> {
                Ok(($(<$Type as Arguments<1>>::parse(words, [$name])?),*))
            }

            fn usage([$($name),*]: [&str; $count]) -> String {
                [$($Type::usage([$name])),*].concat()
            }
        }
    };
}
tuple!(2: A a, B b);
tuple!(3: A a, B b, C c);
tuple!(4: A a, B b, C c, D d);
tuple!(5: A a, B b, C c, D d, E e);
