// Is this the file that ran? Every candidate for names or for unwinding is judged here. What only
// a whole capture can show is added to the query's evidence by converter/process/.
#pragma once

#include "locate/file_query.h"
#include "locate/target_tree.h"

namespace tconv {

// What speaks against whatever file lies there, before it is opened.
std::optional<Diagnostic::Code> objection_to_place(const FileQuery& query, const FilePlace& place);

// What else vouches for a file, once the search has found something.
struct Vouchers {
  BuildId build_id;                  // The recorded one, or else that of the binary that was found.
  std::optional<uint32_t> checksum;  // Of the whole file, from a debug link.
};

std::optional<SearchAttempt> objection_to_file(const FileQuery& query, const FilePlace& place,
                                               const ElfFile& file, const Vouchers& vouchers);

}  // namespace tconv
