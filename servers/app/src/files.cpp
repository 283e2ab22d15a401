#include "tandem/app/files.hpp"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>

namespace tandem::app {
namespace {

using SharedFile = std::shared_ptr<net::Descriptor>;

Produced by_read(const SharedFile& file, std::uint64_t size) {
  return {size, [file, size](std::uint64_t offset) {
            std::string part(std::min<std::uint64_t>(size - offset, std::size_t{64} << 10), '\0');
            const ssize_t got =
                ::pread(file->get(), part.data(), part.size(), static_cast<off_t>(offset));
            part.resize(static_cast<std::size_t>(net::checked(got, "read")));
            return Bytes(std::move(part));
          }};
}

/// Only the kernel reads the mapping, so a file that shrinks is a failed send and not SIGBUS.
Direct by_mmap(const SharedFile& file, std::uint64_t size) {
  void* start = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file->get(), 0);
  if (start == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  return {{.second = {static_cast<const char*>(start), size}, .file = file->get()},
          {start, [file, size](void* mapping) { ::munmap(mapping, size); }}};
}

[[noreturn]] void refuse_file(int error) {
  if (error == EMFILE || error == ENFILE) throw HttpError(503, "the server is out of files");
  if (error == ENOSYS) throw HttpError(501, "serving files needs Linux 5.6 or later");
  throw HttpError(404, "no such file");
}

}  // namespace

FileRoute::FileRoute(const std::string& folder, spec::FileMode mode) : mode_(mode) {
  const std::string what = "cannot open the folder " + folder;
  folder_ = std::make_shared<net::Descriptor>(
      net::checked(::open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC), what.c_str()));
}

Reply FileRoute::operator()(const Request& request) const {
  std::string path = ".";
  for (std::size_t index = 1; index < request.target.segments.size(); ++index) {
    // An empty segment would give a file a second path, which a rule on the first would miss.
    if (request.target.segments[index].empty()) refuse_file(ENOENT);
    path.append("/").append(request.target.segments[index]);
  }
  // O_NONBLOCK, or opening a pipe would wait for a writer.
  open_how how{.flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY,
               .resolve = RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS};
  const long opened = ::syscall(SYS_openat2, folder_->get(), path.c_str(), &how, sizeof how);
  if (opened < 0) refuse_file(errno);
  const auto file = std::make_shared<net::Descriptor>(static_cast<int>(opened));
  struct stat status{};
  net::checked(::fstat(file->get(), &status), "fstat");
  if (!S_ISREG(status.st_mode)) refuse_file(ENOENT);

  const auto size = static_cast<std::uint64_t>(status.st_size);
  const ReplyHead head{.content_type = binary};
  if (mode_ == spec::FileMode::read || size == 0) return {head, by_read(file, size)};
  if (mode_ == spec::FileMode::mmap) return {head, by_mmap(file, size)};
  return {head, Direct{{.file = file->get(), .file_bytes = size}, file}};
}

}  // namespace tandem::app
