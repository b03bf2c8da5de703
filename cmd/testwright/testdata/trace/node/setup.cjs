globalThis.userSetup = true;
