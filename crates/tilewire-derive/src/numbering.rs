//! Tags and packet ids.
//!
//! They may be any constant expression, so the compiler checks them, in assertions that carry the
//! span of the number.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;

/// The number of one variant or packet.
pub(crate) struct Number {
    pub(crate) owner: String,
    pub(crate) value: TokenStream,
    pub(crate) span: Span,
}

/// The name of the constant that holds the number at `index`.
pub(crate) fn constant(index: usize) -> Ident {
    format_ident!("__NUMBER_{index}")
}

/// Declares each [`constant`] as a `u64` tag.
pub(crate) fn tags(numbers: &[Number]) -> TokenStream {
    let advice = "is not from 0 to 4294967295: set one with `#[wire(tag = N)]`";
    declare(numbers, "tag", quote!(u64), [0, u32::MAX.into()], advice)
}

/// Declares each [`constant`] as a `u16` packet id.
pub(crate) fn packet_ids(numbers: &[Number]) -> TokenStream {
    let advice = "is not from 1 to 65535: id 0 is reserved for control frames";
    declare(
        numbers,
        "packet id",
        quote!(u16),
        [1, u16::MAX.into()],
        advice,
    )
}

fn declare(
    numbers: &[Number],
    noun: &str,
    ty: TokenStream,
    [min, max]: [i128; 2],
    advice: &str,
) -> TokenStream {
    let declarations = numbers.iter().enumerate().map(|(index, number)| {
        let Number { owner, value, span } = number;
        let (name, wide) = (constant(index), quote!((#value) as i128));
        let out_of_range = format!("the {noun} of `{owner}` {advice}");
        let duplicate = format!("`{owner}` has the same {noun} as an earlier variant");
        let in_range = quote!(::core::matches!(#wide, #min..=#max));
        let is_new = quote!(__first_index(#name) == #index);
        let checks = quote_spanned! {*span=>
            ::core::assert!(#in_range, #out_of_range);
            ::core::assert!(#is_new, #duplicate);
        };
        quote! {
            const #name: #ty = #wide as #ty;
            const _: () = { #checks };
        }
    });
    let names = (0..numbers.len()).map(constant);
    quote! {
        #(#declarations)*

        const fn __first_index(__number: #ty) -> usize {
            const __ALL: &[#ty] = &[#(#names),*];
            let mut __index = 0;
            while __ALL[__index] != __number {
                __index += 1;
            }
            __index
        }
    }
}
