// Package textio reads text files as people save them: gzipped or not, with a
// byte-order mark, in UTF-16, with any line ending. Every reader in the module
// goes through it, and reports faults as an [Error] with the file and line.
//
// Start at [Source], a file whose kind is told from its head. A parser then reads it
// as [Lines], as [Rows] under a header, or as a JSON [Object]. Through the reader that
// it was given, it tells the Source what it set aside ([Notef]) or could not model ([Lack]).
package textio
