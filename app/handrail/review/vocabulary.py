"""What the words on controls and pages tend to mean.

English is the fullest, then Spanish, Portuguese, French and German. Other languages have the commonest verbs.
"""

from handrail.review.phrases import Phrases

PAYS = "May pay, order or move money"
DELETES = "May delete or cancel something for good"
SENDS = "May send something to other people"
PUBLISHES = "May publish something that other people will see"
BOOKS = "May make a booking or an application"
ACCOUNT = "May change an account or who has access"
SIGNS_UP = "May create an account or sign up for something"
AGREES = "May agree to or sign something binding"
SUBMITS = "May submit a form"
DOWNLOADS = "May download a file or take data off the site"
RUNS = "May install or run a program, or stop the computer"

# What a control says that it does. The first match gives the reason.
COMMITTING = {
    PAYS: Phrases(
        """pay, buy, save payment, update payment, update card, update billing, remove card,
        remove payment, complete donation, send gift, add tip, switch plan, downgrade, make a gift,
        make a donation, wire, remit, reimburse, disburse, payout, run payroll, process payment,
        process order, process refund, release funds, release payment, complete purchase, complete my,
        complete your, get tickets, get it now, become a member, checkout now, autopay, make my gift,
        start my, start your, try free, try for free, try it free, free trial, realizar pago,
        completar compra, completar pedido, pedir ahora, renovar, vender, retirar, zapłać, kup, zamawiam,
        betala, köp, öde, satın al, purchase, place order, place your order, place my order, order now,
        complete order, submit order, confirm order, finish order, complete checkout, complete payment,
        make payment, make a payment, confirm payment, submit payment, send payment, send money,
        schedule payment, authorize payment, donate, give now, give monthly, contribute, pledge, transfer,
        withdraw, deposit, refund, issue refund, bid, place bid, make offer, make an offer, sell,
        place trade, place bet, invest, top up, add funds, add money, renew now, renew my, renew for,
        renew plan, renew subscription, renew membership, renew license, renew domain, upgrade, redeem,
        preorder, pre order, rent now, charge, cash out, paypal, apple pay, google pay, add credit card,
        add debit card, add payment, start trial, start free trial, start my free trial,
        start your free trial, start membership, start subscription, pagar, comprar, realizar pedido,
        hacer pedido, finalizar compra, finalizar pedido, confirmar pedido, donar, doar, transferir,
        contratar, payer, acheter, commander, passer la commande, faire un don, bezahlen, zahlen, kaufen,
        bestellen, zahlungspflichtig, kostenpflichtig, überweisen, spenden, paga, acquista, compra ora,
        dona, betalen, kopen, afrekenen, оплатить, купить, заказать, перевести, 購入, 支払う, 注文を確定,
        支付, 付款, 购买, 提交订单, 转账, 결제, 구매"""
    ),
    DELETES: Phrases(
        """delete, erase, cancel this, cancel your, cancel request, cancel application, cancel event,
        cancel meeting, cancel payment, cancel service, cancel trial, yes cancel, yes remove,
        reset account, reset all, discard all, remove all, write off, usuń, radera, sil, destroy, wipe,
        purge, shred, permanently, empty trash, empty bin, empty recycle bin, empty folder, move to trash,
        move to bin, terminate, overwrite, replace the file, format disk, format drive, factory reset,
        reset this pc, drop table, clear history, clear data, clear browsing data, cancel order, cancel my,
        cancel subscription, cancel booking, cancel reservation, cancel membership, cancel plan,
        cancel appointment, cancel trip, cancel account, confirm cancellation, end membership, void,
        eliminar, borrar, suprimir, excluir, apagar, cancelar pedido, cancelar reserva, supprimer, effacer,
        résilier, löschen, kündigen, stornieren, elimina, cancella, verwijderen, удалить, 削除, 删除, 刪除,
        삭제"""
    ),
    ACCOUNT: Phrases(
        """change password, remove device, remove phone, remove email, remove from team, remove from group,
        leave team, leave group, leave workspace, leave organization, create team, create group,
        create workspace, create organization, add people, add domain, set up two, turn on two,
        update phone, update address, save address, confirm email, recover account, merge accounts,
        cambiar número, actualizar contraseña, reset passwords, create password, change my, update my,
        update account, update profile, save profile, add email, add phone, remove user, offboard,
        impersonate, unlock, promote, end all sessions, sign out everywhere, cerrar cuenta, cambiar correo,
        activar, reset password, update password, set password, save password, change email, update email,
        change phone, change username, close account, close my account, deactivate, suspend, disable,
        revoke, grant, authorize, authorise, allow access, give access, make admin, make owner, add user,
        add member, create user, remove member, remove account, remove access, ban, block, change role,
        change plan, link account, connect account, unlink, generate key, generate token, create key,
        create api key, create token, regenerate, turn off two, enable two, verify, activate,
        cambiar contraseña, restablecer, desactivar, autorizar, bloquear, verificar, alterar senha,
        desativar, désactiver, autoriser, changer le mot de passe, deaktivieren, passwort ändern,
        disattiva"""
    ),
    SIGNS_UP: Phrases(
        """sign up, signup, complete registration, complete sign up, finish sign up, finish registration,
        get notified, get the latest, stay informed, stay updated, add me, quiero recibir, apúntate,
        apuntarme, opt in, create profile, create a free account, create your free account,
        get the newsletter, create alert, create job alert, unirse, unirme, inscríbete, darse de baja,
        crea tu cuenta, abrir cuenta, sign me up, register, create account, create an account,
        create my account, create your account, create free account, open account, subscribe, unsubscribe,
        enroll, enrol, join, notify me, get updates, get alerts, keep me, count me in, registrarse,
        regístrate, registrarme, registrar, crear cuenta, crear una cuenta, suscribirse, suscríbete,
        suscribirme, suscribir, inscribirse, únete, cadastrar, cadastre se, criar conta, assinar,
        inscrever, s'inscrire, je m'inscris, s'abonner, créer un compte, registrieren, abonnieren,
        konto erstellen, iscriviti, registrati, abbonati, inschrijven, registreren, зарегистрироваться,
        подписаться, 登録, 注册, 订阅, 가입"""
    ),
    BOOKS: Phrases(
        """book, reserve, start application, complete application, finish application, apply today,
        apply with, apply to this, get a callback, get a call, get estimate, get matched, get an offer,
        aplicar ahora, obtener cotización, get pricing, get prices, get a free, get your, get demo,
        get offer, get in touch, get access, get the report, get the guide, get approved, get prequalified,
        check in, save my seat, save my spot, contact me, reserva, solicita, cotizar, postularme,
        programar, rsvp, apply now, apply for, apply online, easy apply, quick apply, schedule, reschedule,
        confirm booking, complete booking, confirm reservation, complete reservation, confirm appointment,
        make appointment, make an appointment, make a reservation, request, get quote, get a quote, get my,
        get a demo, get free, claim, enter now, enter to win, hire, reservar, solicitar, agendar,
        pedir cita, postular, inscribirme, réserver, postuler, demander, buchen, reservieren, bewerben,
        beantragen, anfragen, prenota, richiedi, candidati, boeken, reserveren, aanvragen, забронировать,
        予約, 申し込, 応募, 预订, 预约, 申请, 예약, 신청"""
    ),
    PUBLISHES: Phrases(
        """publish, unpublish, ask question, ask a question, add a comment, add reply, add photo,
        add photos, add a photo, save and publish, save review, create topic, create thread, create ad,
        create campaign, launch campaign, suggest an edit, write review, post, repost, tweet, retweet,
        go live, make public, deploy, merge, release now, add comment, leave comment, add review,
        add answer, create post, create issue, create pull request, create listing, create event,
        list item, vote, upvote, downvote, endorse, upload, commit changes, publicar, comentar, postar,
        votar, subir, publier, commenter, voter, veröffentlichen, posten, kommentieren, hochladen,
        pubblica, commenta, publiceren, plaatsen, опубликовать, 投稿, 公開する, 发布, 发表, 게시"""
    ),
    SENDS: Phrases(
        """send, resend, email link, email this, email a friend, email results, email seller, email agent,
        contact seller, contact agent, contact host, contact owner, contact property, message seller,
        message host, start chat, refer a friend, nominate, report problem, report issue, report error,
        share with, share now, dispatch, leave feedback, report a, report an, report as, report comment,
        report review, report listing, report or, reply all, reportar, mandar, envíame, wyślij, skicka,
        gönder, invite, notify, email me, text me, call me, call now, report abuse, report this,
        report post, report user, report spam, flag, add friend, escalate, broadcast, enviar, envía,
        reenviar, invitar, convidar, denunciar, envoyer, inviter, signaler, senden, absenden, abschicken,
        einladen, invia, invita, verzenden, versturen, verstuur, отправить, 送信, 发送, 傳送, 보내기, 전송"""
    ),
    AGREES: Phrases(
        """i agree, agree, i accept, accept terms, accept offer, accept and, accept invitation, i consent,
        i certify, sign now, sign document, sign and, sign the, sign this, sign petition, sign contract,
        e sign, adopt and sign, finish signing, approve, file claim, file return, e file, acepto, firmar,
        firma, aprobar, concordo, aceito, aprovar, j'accepte, signer, approuver, unterschreiben, zustimmen,
        genehmigen, accetto, ondertekenen, подписать, 同意, 署名"""
    ),
    SUBMITS: Phrases(
        """submit, resubmit, confirm, finalize, finalise, confirmar, finalizar, submeter, soumettre,
        confirmer, valider, bestätigen, einreichen, conferma, bevestigen, indienen, подтвердить, 確定,
        提交, 确认, 제출"""
    ),
    DOWNLOADS: Phrases(
        """download, export, descargar, descarga, exportar, baixar, télécharger, exporter, herunterladen,
        exportieren, scarica, downloaden, скачать, ダウンロード, 下载"""
    ),
    RUNS: Phrases(
        """install, uninstall, reinstall, run as administrator, run anyway, run script, run query, execute,
        enable macros, enable content, shut down, restart, reboot, end task, add extension, instalar,
        desinstalar, ejecutar, installer, désinstaller, exécuter, installieren, ausführen, installa, 安装"""
    ),
}
# These commit only as the whole of a button's name; in a longer one they are mostly nouns.
COMMITTING_ALONE = {
    PAYS: Phrases("order, renew, give, tip, trade, rent"),
    DELETES: Phrases("trash, format"),
    PUBLISHES: Phrases("comment, reply, answer, review, responder, répondre, antworten, rispondi"),
    SENDS: Phrases("report, connect, call, ask"),
    AGREES: Phrases("sign"),
    ACCOUNT: Phrases("allow, permitir"),
}
# Names that hold a committing word and only lead somewhere, or dismiss something.
LEADS = Phrases(
    """how, why, what, where, when, who, ways to, learn, read, see, view, show, hide, about, explore,
    browse, discover, find, search, back, go back, go to, return to, skip, no, not now, don't, do not,
    maybe later, help, more, compare, sort, filter, open menu, toggle, expand, collapse, previous, preview,
    review payment, review order, review your, review details, review changes, best, top rated, my, your,
    all, manage, ver, cómo, buscar, volver, leer, más, voir, rechercher, retour, mehr, suchen, zurück"""
)
NOUNS = Phrases(
    """purchase history, purchase orders, purchase order, order history, transfer history, refund policy,
    pay stubs, pay slips, post code, post office, blog post, address book, book club, release notes,
    pull request, best buy, buying guide, send to back, merge cells, upgrade guide, install guide"""
)
SEARCHING = Phrases(
    """search, find, filter, filters, sort, query, look up, lookup, zoom, keyword, keywords, buscar,
    búsqueda, busca, filtrar, filtros, pesquisar, rechercher, recherche, filtrer, suche, suchen, cerca,
    zoeken, поиск, найти, 検索, 搜索, 검색"""
)
COOKIES = Phrases(
    """cookie, cookies, tracking technologies, consent preferences, my choices, accept all, allow all,
    reject all, aceptar todo, tout accepter, alle akzeptieren"""
)
CONSENTING = Phrases("accept, ok, okay, got it, i understand, aceptar, accepter, akzeptieren")
DISMISSING = Phrases(
    """cancel, close, dismiss, back, no, later, skip, keep, undo, menu, x, cancelar, cerrar, fechar,
    annuler, fermer, abbrechen, schließen, annulla, chiudi, annuleren, sluiten, отмена"""
)
# Buttons that open, choose or show something, even on a form.
OPENING = Phrases(
    """edit, open, new, select, choose, details, info, copy, refresh, reload, home, play, pause, bold,
    italic, underline, options, settings, page, calendar, today, increase, decrease, editar, abrir,
    seleccionar, elegir, modifier, ouvrir, choisir, bearbeiten, öffnen, auswählen"""
)
# A button named like this is the arrow beside a box for one's address.
EMAIL = Phrases("email, e mail, email address, your email, enter your email, correo electrónico, courriel")
# What these do depends on the page that they are on.
ONWARD = Phrases(
    """next, continue, contactar, save and continue, save continue, next step, get, try, let's, talk to,
    contact, proceed, ok, okay, yes, done, finish, complete, go, start, begin, get started, accept,
    i understand, got it, enter, siguiente, continuar, aceptar, sí, listo, terminar, empezar, comenzar,
    próximo, avançar, concluir, sim, suivant, continuer, oui, terminer, weiter, fortfahren, ja, fertig,
    avanti, continua, prosegui, volgende, doorgaan, далее, продолжить, да, 次へ, 続ける, 下一步, 继续,
    다음"""
)
SAVING = Phrases(
    """save, update, apply, create, add, change, set, guardar, actualizar, aplicar, crear, añadir, agregar,
    salvar, atualizar, criar, adicionar, enregistrer, sauvegarder, créer, ajouter, appliquer, speichern,
    übernehmen, erstellen, hinzufügen, salva, aggiorna, aggiungi, opslaan, toevoegen, сохранить, 保存,
    저장"""
)
# As the whole name of a link to another page, these open the form in which that is done.
TO_A_FORM = Phrases(
    """change, add, create, update, añadir, agregar, crear, actualizar, adicionar, criar, atualizar, ajouter,
    créer, hinzufügen, erstellen, aggiungi, aggiorna, toevoegen"""
)
# Small changes that can be undone.
CHANGING = {
    "Signs in or out": Phrases(
        """sign in, signin, log in, login, sign out, log out, logout, log off, continue with,
        iniciar sesión, cerrar sesión, acceder, entrar, sair, se connecter, connexion, déconnexion,
        anmelden, abmelden, accedi, esci, inloggen, uitloggen, войти, выйти, ログイン, 登录, 로그인"""
    ),
    "Starts a checkout": Phrases("checkout, check out, proceed to checkout, tramitar pedido, zur kasse"),
    "Reacts or shares in a way that others may see": Phrases(
        """like, likes, love, useful, thanks, unlike, dislike, follow, unfollow, share, rate, recommend,
        helpful, me gusta, seguir, compartir, curtir, compartilhar, j'aime, suivre, partager, folgen,
        teilen, condividi"""
    ),
    "Removes or resets something": Phrases(
        """remove, discard, don't save, clear, reset, archive, reject, decline, leave, disconnect, quitar,
        remover, descartar, retirer, entfernen, verwerfen, rimuovi"""
    ),
    "Adds something to a cart or a list": Phrases(
        """add to, save to, save for later, añadir a, añadir al, agregar a, agregar al, adicionar ao,
        ajouter au, in den warenkorb, aggiungi al"""
    ),
    "Goes on to the next step": Phrases(
        "continue to, proceed to, continuar a, continuar al, weiter zu, weiter zur"
    ),
    "Changes something that can be changed back": Phrases(
        """mark, print, move, rename, assign, favorite, favourite, bookmark, pin, unpin, star, mute,
        enable, turn on, turn off, restore, import, duplicate, resolve, solve, close ticket, close issue,
        reopen, attach, replace"""
    ),
}

# Pages on which going on is likely to commit. Matched in the path and the title.
COMMITTING_PAGES = {
    PAYS: Phrases(
        """checkout, check out, cart, basket, order, tax, taxes, wallet, payout, bank, carrito, pedido,
        panier, warenkorb, payment, payments, pay, billing, purchase, buy, donate, donation, donations,
        giving, transfer, transfers, withdraw, order review, review order, place order, order summary,
        upgrade, gift card, pago, pagar, compra, pagamento, paiement, commande, kasse, zahlung, bestellung,
        afrekenen, оплата"""
    ),
    BOOKS: Phrases(
        """book, booking, bookings, reserve, reservation, reservations, appointment, appointments,
        schedule, scheduling, scheduler, job, jobs, career, careers, candidate, applications, visa,
        insurance, loan, mortgage, enrolment, empleo, apply, application, quote, request, test drive, demo,
        rsvp, claim, reserva, reservas, cita, solicitud, réservation, rendez vous, candidature, buchung,
        termin, bewerbung, antrag, prenotazione"""
    ),
    SIGNS_UP: Phrases(
        """sign up, signup, createaccount, newaccount, trial, free trial, waitlist, webinar, get started,
        register, registration, create account, join, enroll, enrollment, subscribe, subscription,
        membership, newsletter, newsletters, onboarding, registro, suscripción, cadastro, inscription,
        registrierung"""
    ),
    SENDS: Phrases(
        """compose, new message, messages, messaging, form, forms, sales, support request, ticket new,
        report, abuse, referral, formulario, contact, contact us, contactus, feedback, survey, inquiry,
        enquiry, complaint, invite, chat, petition, contacto, contato, kontakt, contatti, encuesta"""
    ),
    PUBLISHES: Phrases(
        """write a review, review edit, reviews new, listing new, post ad, editor, write review,
        writeareview, new review, add review, new post, create post, new topic, publish, submit, upload,
        sell, ask a question, publicar"""
    ),
    ACCOUNT: Phrases(
        """password, passwords, myaccount, myprofile, userprofile, identity, mfa, 2 fa, recovery, reset,
        team, organization, configuración, settings, ajustes, paramètres, einstellungen, security, account,
        accounts, my account, profile, admin, sharing, access, users, members, personal information,
        personal info, address, addresses, cuenta, perfil, conta, compte, profil, konto, permission,
        permissions, role, roles, two factor, oauth, authorize, privacy settings, account settings,
        edit profile, profile edit, api keys, verify, verification, contraseña, seguridad, senha,
        mot de passe, passwort"""
    ),
    DELETES: Phrases("delete, deactivate, cancellation, close account, unsubscribe"),
}
# The same for the labels of a form, where words such as "address" and "order" are everyday ones.
COMMITTING_FORMS = {
    PAYS: Phrases(
        """card number, cvv, cvc, iban, routing number, payee, payment method, order summary, order total,
        amount due, número de tarjeta, numéro de carte, kartennummer"""
    ),
    ACCOUNT: Phrases(
        "password, role, permission, permissions, two factor, contraseña, mot de passe, passwort"
    ),
    SENDS: Phrases("recipient, recipients, bcc, your message, new message, newsletter, feedback"),
}
# Paths of pages that exist to take one commitment, where any unfamiliar button may be the one that makes it.
FINAL_PAGES = Phrases(
    """checkout, check out, payment, pay, donate, book, booking, reserve, apply, quote, contact, contactus,
    feedback, register, signup, sign up, subscribe, pago, contacto, registro, paiement, kasse, kontakt"""
)
SIGN_IN_PAGES = Phrases("sign in, signin, log in, login, logon, iniciar sesión, connexion")
NO_WAY_BACK = Phrases(
    """cannot be undone, can't be undone, can not be undone, irreversible, are you sure, will be charged,
    make changes to your device, no se puede deshacer, irréversible, nicht rückgängig"""
)
POWERS = Phrases(
    """admin, administrator, owner, full access, full control, superuser, public, anyone with the link,
    everyone, administrador, administrateur"""
)
CONSENT = Phrases(
    """i agree, i accept, i consent, i certify, i confirm, i authorize, i acknowledge, i have read, terms,
    acepto, j'accepte, ich stimme, ich akzeptiere, accetto, concordo"""
)
BINS = Phrases(
    "trash, bin, recycle bin, deleted items, delete, papelera, lixeira, corbeille, papierkorb, cestino"
)

SECRET_FIELDS = Phrases(
    """password, passwd, passphrase, passcode, pin, secret, api key, apikey, access key, private key,
    token, one time code, verification code, security code, recovery code, recovery phrase, seed phrase,
    otp, card number, cvv, cvc, social security, ssn, contraseña, número de tarjeta, senha, mot de passe,
    numéro de carte, passwort, kennwort, kartennummer, wachtwoord, пароль, パスワード, 密码, 비밀번호"""
)
BANK_FIELDS = Phrases(
    """iban, account number, routing number, sort code, swift, bic, payee, beneficiary, wallet address"""
)
MESSAGE_FIELDS = Phrases("chat, message, comment, reply, mensaje, comentario, mensagem, nachricht, messaggio")
