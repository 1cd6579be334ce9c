/* Files that a crash leaves either as they were or as they were to be. Only their owner reads them.
 */
#ifndef KYANITE_TOKEN_FILES_H
#define KYANITE_TOKEN_FILES_H

#include "record.h"

#define KT_PATH_BYTES 4096u
/* A folder's path leaves this much room for the names inside it. */
#define KT_LONGEST_FOLDER (KT_PATH_BYTES - 256u)

typedef struct {
  char text[KT_PATH_BYTES];
} kt_path;

__attribute__((format(printf, 1, 2))) kt_path kt_path_of(const char *format, ...);

/* A variable of the environment, or null if it is empty. */
const char *kt_setting(const char *variable);

/* A path that means the same after a chdir. */
kt_status kt_make_absolute(const char *path, kt_path *absolute);

bool kt_is_missing(const char *path);

/* Gives bytes for kt_discard, or KYANITE_TOKEN_ERR_NO_OBJECT if there is no such file. */
kt_status kt_read_file(const char *path, kyanite_output *bytes);

/* Each of these has reached the disk when it returns. */

/* `draft` is a name on the same file system that no one else writes to. */
kt_status kt_replace_file(const char *path, const char *draft, kyanite_input bytes);
/* The same, but a file that is there stays, and that is no error. */
kt_status kt_offer_file(const char *path, const char *draft, kyanite_input bytes);
/* An empty file, in a folder that is made if need be. */
kt_status kt_touch_file(const char *path);
/* The file need not be there. */
kt_status kt_remove_file(const char *path);
/* With the folders above it. */
kt_status kt_make_folder(const char *path);

/* Calls `visit` for each name in a folder, which need not exist, until one fails. */
kt_status kt_each_file(const char *folder,
                       kt_status (*visit)(const char *folder, const char *name, void *context),
                       void *context);
/* With all that is in it. */
kt_status kt_remove_folder(const char *path);

#endif
