#pragma once

#include <boost/algorithm/string/replace.hpp>
#include <string>
#include <vector>

#include "scratch.hpp"
#include "tandem/spec/scenario.hpp"
#include "tandem/tls/certificate.hpp"

namespace tandem::runner {

/// The throwaway certificate of one run, for the arms that take one. Its files go with it.
class Certificate {
 public:
  std::vector<std::string> server_arguments() const {
    return {"--cert", files_.certificate, "--key", files_.key};
  }

  spec::Arm filled_into(spec::Arm arm) const {
    boost::replace_all(arm.command, "{cert}", files_.certificate);
    boost::replace_all(arm.command, "{key}", files_.key);
    return arm;
  }

  /// wrk checks no certificate, and this one needs no check.
  void trust_in(spec::LoadSpec& load) const {
    load.insecure = load.insecure || load.engine == spec::Engine::wrk;
    load.cacert = load.insecure ? "" : files_.certificate;
  }

 private:
  Scratch folder_;
  tls::CertificateFiles files_ = tls::make_throwaway_certificate(folder_.path());
};

}  // namespace tandem::runner
