#pragma once

#include <boost/algorithm/string/replace.hpp>
#include <string>
#include <vector>

#include "../hosts/site.hpp"
#include "scratch.hpp"
#include "tandem/spec/scenario.hpp"
#include "tandem/tls/certificate.hpp"

namespace tandem::runner {

/// The throwaway certificate of one run and address, for the arms that take one. Its files go with
/// it.
class Certificate {
 public:
  explicit Certificate(const std::string& address)
      : files_(tls::make_throwaway_certificate(folder_.path(), {address})) {}

  std::vector<std::string> server_arguments(const Site& site) const {
    return {"--cert", site.path_of(files_.certificate), "--key", site.path_of(files_.key)};
  }

  spec::Arm filled_into(spec::Arm arm, const Site& site) const {
    boost::replace_all(arm.command, "{cert}", site.path_of(files_.certificate));
    boost::replace_all(arm.command, "{key}", site.path_of(files_.key));
    return arm;
  }

  /// wrk checks no certificate, and this one needs no check.
  void trust_in(spec::LoadSpec& load) const {
    load.insecure = load.insecure || load.engine == spec::Engine::wrk;
    load.cacert = load.insecure ? "" : files_.certificate;
  }

 private:
  Scratch folder_;
  tls::CertificateFiles files_;
};

}  // namespace tandem::runner
