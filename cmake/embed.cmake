# Script mode: writes OUTPUT, a C file that defines mk_embedded_file over FILES, which are relative to ROOT.
set(arrays "")
set(entries "")
set(index 0)
foreach(file IN LISTS FILES)
  file(READ "${ROOT}/${file}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND arrays "static const unsigned char file_${index}[] = {${bytes}0};\n")
  string(APPEND entries "    if (strcmp(path, \"${file}\") == 0)\n"
         "        return (mk_bytes){file_${index}, sizeof file_${index} - 1};\n")
  math(EXPR index "${index} + 1")
endforeach()
file(WRITE "${OUTPUT}" "#include \"kits/embedded.h\"\n#include <string.h>\n${arrays}"
     "mk_bytes mk_embedded_file(const char *path)\n{\n    (void)path;\n${entries}    return (mk_bytes){\"\", 0};\n}\n")
