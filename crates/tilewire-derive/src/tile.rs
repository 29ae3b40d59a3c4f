//! `#[derive(Tile)]`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Data, DeriveInput, Error, Fields};

const BY_HAND: &str = "write `From<Self> for i32` and `TryFrom<i32>` by hand";

pub(crate) fn tile(input: &DeriveInput) -> syn::Result<TokenStream> {
    let name = &input.ident;
    let Data::Enum(data) = &input.data else {
        let message = format!("`Tile` is derived only for an enum: {BY_HAND}");
        return Err(Error::new_spanned(name, message));
    };
    if let Some(variant) = data
        .variants
        .iter()
        .find(|it| !matches!(it.fields, Fields::Unit))
    {
        let message = format!("a variant with fields has no one id: {BY_HAND}");
        return Err(Error::new_spanned(&variant.fields, message));
    }
    let variants: Vec<_> = data.variants.iter().map(|it| &it.ident).collect();
    let checks = variants.iter().map(|variant| {
        let message = format!("the id of `{variant}` does not fit an `i32`");
        let fits = quote!(#name::#variant as i128 == #name::#variant as i32 as i128);
        quote_spanned!(variant.span()=> const _: () = ::core::assert!(#fits, #message);)
    });
    Ok(quote! {
        #(#checks)*

        #[automatically_derived]
        impl ::core::convert::From<#name> for i32 {
            #[inline]
            fn from(__tile: #name) -> i32 {
                __tile as i32
            }
        }

        #[automatically_derived]
        impl ::core::convert::TryFrom<i32> for #name {
            type Error = ();

            #[inline]
            fn try_from(__id: i32) -> ::core::result::Result<Self, ()> {
                match __id {
                    #(_ if __id == #name::#variants as i32 => ::core::result::Result::Ok(#name::#variants),)*
                    _ => ::core::result::Result::Err(()),
                }
            }
        }
    })
}
