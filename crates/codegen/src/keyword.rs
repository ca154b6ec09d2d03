//! Enums whose variants have one spelling each, shared by operation names and the text form.

/// An enum declared with [`keywords!`].
pub(crate) trait Keyword: Copy + PartialEq + 'static {
    /// Every variant, in order of declaration.
    const ALL: &'static [Self];
    /// The variant that goes without saying in an operation's name.
    const IMPLIED: Option<Self>;

    fn word(self) -> &'static str;

    fn from_word(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|variant| variant.word() == word)
    }

    /// Every spelling, for an error message.
    fn words() -> String {
        Self::ALL.iter().map(|variant| variant.word()).collect::<Vec<_>>().join(", ")
    }
}

/// Declares a public enum and its [`Keyword`] spellings.
macro_rules! keywords {
    (
        $(#[$meta:meta])*
        pub enum $name:ident $(implies $implied:ident)? {
            $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)*
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$variant_meta])* #[doc = concat!("\n\nSpelled `", $word, "`.")] $variant,)*
        }

        impl $crate::keyword::Keyword for $name {
            const ALL: &'static [Self] = &[$(Self::$variant),*];
            const IMPLIED: Option<Self> = [$(Self::$implied)?].first().copied();

            fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }
    };
}
